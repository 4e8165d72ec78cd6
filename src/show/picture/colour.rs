//! Colours as amounts of light, which mix rightly. A gamma of 2 is near enough to a screen's.

use glam::Vec3;

pub const fn to_light(bytes: [u8; 3]) -> Vec3 {
    const fn channel(byte: u8) -> f32 {
        (byte as f32 / 255.0) * (byte as f32 / 255.0)
    }
    Vec3::new(channel(bytes[0]), channel(bytes[1]), channel(bytes[2]))
}

pub fn to_bytes(light: Vec3) -> [u8; 3] {
    light.to_array().map(|channel| (255.0 * channel.sqrt() + 0.5) as u8)
}
