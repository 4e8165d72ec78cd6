use super::{concentration, ledger};
use crate::support::*;
use sillage::{Engine, ErrorKind, Options, ParcelKind, Vectors};

const SETTLED: &str =
    "[world]\nsize = [20, 20]\nboundary = 'wrap'\n[scents.musk]\ndiffusivity = 0\n";

#[test]
fn an_actor_emits_where_the_tick_leaves_it_even_if_it_dies() {
    let scene = format!("{SETTLED}track = true\n")
        + &kind("runner", "Run", "at = [1, 1]")
        + &kind("victim", "Die", "at = [4.5, 1.5]");
    let spec =
        "Run = emit!(musk, 2).move!([3, 0, 0]).emit!(musk, 1).0\nDie = emit!(musk, 4).die!.0";
    let simulation = after(1, &scene, spec);
    let parcels = simulation.parcels([4.0, 1.0, 0.0]);
    let scent = parcels.iter().find(|parcel| matches!(parcel.kind, ParcelKind::Scent(_))).unwrap();
    assert_eq!((scent.intensity, &scent.ids[..]), (7.0, &[0, 1][..]));
    assert_eq!(ledger(&simulation).emitted, 7.0);
}

#[test]
fn a_trail_is_even_and_has_no_gap_at_any_speed_or_across_a_wrapped_edge() {
    let laid = |velocity: &str| {
        let scene = SETTLED.to_owned() + &kind("ant", "Lay", "at = [17.5, 0.5]");
        after(1, &scene, &format!("Lay = move!({velocity}).lay!(musk, 8).0"))
    };
    let straight = laid("[4, 0, 0]");
    let row = [16, 17, 18, 19, 0, 1, 2].map(|x| concentration(&straight, [x.into(), 0.0, 0.0]));
    assert_eq!(row, [0.0, 1.0, 2.0, 2.0, 2.0, 1.0, 0.0]);
    let slanting = laid("[-2, -1, 0]");
    let stairs = [[17.0, 0.0], [16.0, 0.0], [16.0, 19.0], [15.0, 19.0]];
    assert_eq!(stairs.map(|[x, y]| concentration(&slanting, [x, y, 0.0])), [2.0; 4]);
    assert_eq!(concentration(&laid("[0, 0, 0]"), [17.0, 0.0, 0.0]), 8.0);
}

#[test]
fn absorbers_share_what_there_is_and_learn_what_they_got_in_the_next_tick_only() {
    let scene = format!("{SETTLED}initial = 6\n[scents.other]\n")
        + &kind("small", "Sip", "at = [1.2, 1]; params.thirst = 1.0")
        + &kind("large", "Sip", "at = [1.7, 1]; params.thirst = 3.0");
    let spec = "param thirst = 0.0\nvar got = 0.0\nSip = move!([0, 0, 0]).absorb!(musk, thirst).tick.Learn\n\
                Learn = absorbed(other)?.0 else absorbed(musk)?moles.set(got: moles).Sip else set(got: 0).Sip";
    for (ticks, got) in [(1, [0.0, 0.0]), (2, [1.0, 3.0]), (3, [0.5, 1.5]), (4, [0.0, 0.0])] {
        assert_eq!(numbers(&after(ticks, &scene, spec), "got"), got);
    }
    let ledger = ledger(&after(4, &scene, spec));
    assert_eq!((ledger.absorbed, ledger.present, ledger.drift()), (6.0, 2394.0, 0.0));
}

#[test]
fn a_negative_amount_is_a_fault() {
    for port in ["emit", "lay", "absorb"] {
        let scene = SETTLED.to_owned() + &kind("one", "A", "");
        let spec = format!("A = {port}!(musk, -1).0");
        let error = try_load(&scene, &spec, &Options::new()).unwrap().step().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Fault);
        assert!(error.problems()[0].message.contains("negative"));
    }
}

#[test]
fn a_crowd_that_trades_scent_in_wind_keeps_the_books_and_reaches_one_hash() {
    let scene = "[world]\nsize = [45, 45, 45]\nboundary = 'open'\n\
                 [wind]\nvelocity = [0.9, 0.3, -0.2]\ngusts = { strength = 0.5, interval = 3 }\nmeander = { angle = 1, interval = 4 }\n\
                 [scents.musk]\nboundary.bottom = 'wall'\ndecay = 0.01\n\
                 [[sources]]\nscent = 'musk'\ncarried_by = 'midge'\nrate = 0.1\npuffs = { interval = 3, jitter = 1 }\n\
                 [[solids]]\nshape = 'sphere'\nradius = 8\nat = [20, 20, 20]\n[metrics]\ngot = 'sum(m.got for m in midge)'\n"
        .to_owned()
        + &kind("midge", "Trade", "count = 3000; speed = 2");
    let spec = "var got = 0.0\nTrade = absorbed(musk)?moles.set(got: got + moles).Act else Act\n\
                Act = when (now >= 12) tick.0 else steer!(wander()).absorb!(musk, uniform(0, 0.05)).(emit!(musk, 0.3).tick.Trade + lay!(musk, 0.7).tick.Trade)";
    let hash = |options: Options| {
        let mut simulation = try_load(&scene, spec, &options).unwrap();
        simulation.advance(13).unwrap();
        let ledger = ledger(&simulation);
        let got = metric(&simulation, "got");
        assert!(ledger.drift() < 1e-6 && got > 100.0, "{ledger:?}");
        assert!((got / ledger.absorbed - 1.0).abs() < 1e-6);
        simulation.state_hash()
    };
    let expected = hash(Options::new().threads(1).engine(Engine::Reference));
    for (threads, vectors) in [(2, Vectors::Baseline), (3, Vectors::Avx2), (8, Vectors::Widest)] {
        assert_eq!(hash(Options::new().threads(threads).vectors(vectors)), expected);
    }
}

#[test]
fn a_carried_source_leaves_an_even_trail_at_any_speed() {
    for form in ["", ", filaments = { per_second = 400, width = 0.3 }"] {
        let scene = format!(
            "world = {{ size = [30, 3], boundary = 'wrap' }}
             scents.exhaust = {{ diffusivity = 0{form} }}
             sources = [{{ scent = 'exhaust', carried_by = 'bus', rate = 1 }}]
             actors.bus = {{ at = [22, 1.5], heading = [1, 0], speed = 5 }}
             metrics.least = 'min(field(exhaust, [x + 24.5, 1.5]) for x in 0..15)'
             metrics.most = 'max(field(exhaust, [x + 24.5, 1.5]) for x in 0..15)'
             metrics.all = 'total(exhaust)'"
        );
        let ran = after(4, &scene, "");
        let [least, most, all] = ["least", "most", "all"].map(|name| metric(&ran, name));
        assert!(least > 0.95 * most && (all - 4.0).abs() < 1e-4, "{least} to {most}, {all}");
    }
}
