mod engines;
mod ranks;

use super::simulation::contained;
use super::workers::run_batches;
use crate::base::diagnostic::{Error, ErrorKind};
use crate::base::pool::Pool;
use crate::{Options, Simulation};

#[test]
fn a_worker_that_panics_ends_the_tick_with_an_error() {
    for threads in [1, 2, 8] {
        let pool = Pool::new(threads).unwrap();
        let work = |job: usize, _: &mut ()| {
            if job == 17 { panic!("job 17 broke") } else { Ok::<_, Error>(job) }
        };
        let error = contained(|| {
            run_batches(&pool, &mut vec![(); threads], (0..100).collect(), |_| false, work)
                .map(drop)
        })
        .unwrap_err();
        assert_eq!(
            (error.kind(), &*error.problems()[0].message),
            (ErrorKind::Fault, "a worker failed: job 17 broke")
        );
        assert_eq!(
            run_batches(&pool, &mut vec![(); threads], vec![1, 2, 3], |_| false, work),
            Ok(vec![1, 2, 3])
        );
    }
}

#[test]
fn the_failure_is_that_of_the_first_job_whoever_ran_it() {
    let work = |job: usize, _: &mut ()| if job % 50 == 49 { Err(job) } else { Ok(job) };
    for threads in [1, 3, 8] {
        let pool = Pool::new(threads).unwrap();
        let mut scratches = vec![(); threads];
        for is_long in [|_: &usize| false, |job: &usize| (90..200).contains(job)] {
            assert_eq!(
                run_batches(&pool, &mut scratches, (0..5000).collect(), is_long, work),
                Err(49)
            );
        }
    }
}

#[test]
fn long_jobs_begin_first_and_all_come_back_in_order() {
    let work = |job: usize, begun: &mut Vec<usize>| {
        begun.push(job);
        Ok::<_, ()>(job)
    };
    // Without threads, the first worker goes on to take all the others' jobs.
    for workers in 1..=5 {
        let mut scratches = vec![Vec::new(); workers];
        let done =
            run_batches(&Pool::serial(), &mut scratches, vec![0, 1, 2, 3], |job| *job == 2, work);
        // One worker keeps nobody waiting, so it takes them as they come.
        let begun = if (2..4).contains(&workers) { [2, 0, 1, 3] } else { [0, 1, 2, 3] };
        assert_eq!((done, &scratches[0][..]), (Ok(vec![0, 1, 2, 3]), &begun[..]));
    }
}

#[test]
fn each_worker_begins_on_its_own_run_of_jobs() {
    let all_have_begun = std::sync::Barrier::new(3);
    let work = |job: usize, first: &mut Option<usize>| {
        if first.is_none() {
            *first = Some(job);
            all_have_begun.wait();
        }
        Ok::<_, ()>(job)
    };
    let mut firsts = [None; 3];
    run_batches(&Pool::new(3).unwrap(), &mut firsts, (0..12).collect(), |_| false, work).unwrap();
    assert_eq!(firsts, [Some(0), Some(4), Some(8)]);
}

#[test]
fn cells_fit_a_search_whether_it_names_the_kind_or_says_kind() {
    let scene = "[world]\nsize = [100, 100]\n[actors.bird]\nspec = 'bird.act'\ncount = 2000";
    for target in ["bird", "kind"] {
        let spec = format!("A = near({target}, 20)?others.tick.A else tick.A");
        let files = [("scene.toml", scene), ("bird.act", &spec)];
        let simulation = Simulation::from_texts(&files, &Options::new().threads(1)).unwrap();
        assert_eq!(simulation.environment.populations[0].cell_size().round(), 20.0, "{target}");
    }
}

#[test]
fn of_several_radii_cells_fit_the_one_just_over_the_spacing() {
    // A cell of 10 m holds two of these birds.
    let scene = "[world]\nsize = [100, 100]\n[actors.bird]\nspec = 'bird.act'\ncount = 200";
    for (middle, cell) in [(15, 15.0), (25, 10.0), (5, 10.0)] {
        let sensing = [1, middle, 90].map(|radius| format!("near(bird, {radius})?others.tick.A"));
        let spec = format!("A = {} else tick.A", sensing.join(" else "));
        let files = [("scene.toml", scene), ("bird.act", &spec)];
        let simulation = Simulation::from_texts(&files, &Options::new().threads(1)).unwrap();
        assert_eq!(simulation.environment.populations[0].cell_size().round(), cell, "{middle}");
    }
}

#[test]
fn the_last_id_is_given_out_and_the_next_birth_is_a_fault() {
    let files = [("scene.toml", "actors.ant.spec = 'a.act'"), ("a.act", "A = spawn!(ant).tick.A")];
    let mut simulation = Simulation::from_texts(&files, &Options::new().threads(1)).unwrap();
    simulation.environment.ids_used = crate::base::limits::IDS - 1;
    simulation.tick(&Pool::serial()).unwrap();
    assert_eq!(simulation.environment.living(), 2);
    let error = simulation.tick(&Pool::serial()).unwrap_err();
    assert!(error.problems()[0].message.contains("would have been born"));
}
