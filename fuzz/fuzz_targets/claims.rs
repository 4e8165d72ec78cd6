#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    sillage::fuzzing::claims(bytes);
});
