mod engines;

use super::clock::beat;
use super::simulation::contained;
use crate::diagnostic::{Error, ErrorKind};
use crate::pool::Pool;
use crate::{Options, Simulation};

#[test]
fn a_worker_that_panics_ends_the_tick_with_an_error() {
    for threads in [1, 2, 8] {
        let pool = Pool::new(threads).unwrap();
        let work = |job: usize, _: &mut ()| {
            if job == 17 { panic!("job 17 broke") } else { Ok::<_, Error>(job) }
        };
        let error =
            contained(|| beat(&pool, &mut vec![(); threads], (0..100).collect(), work).map(drop))
                .unwrap_err();
        assert_eq!(
            (error.kind(), &*error.problems()[0].message),
            (ErrorKind::Fault, "a worker failed: job 17 broke")
        );
        assert_eq!(beat(&pool, &mut vec![(); threads], vec![1, 2, 3], work), Ok(vec![1, 2, 3]));
    }
}

#[test]
fn the_failure_is_that_of_the_first_job_whoever_ran_it() {
    let work = |job: usize, _: &mut ()| if job % 50 == 49 { Err(job) } else { Ok(job) };
    for threads in [1, 3, 8] {
        assert_eq!(
            beat(&Pool::new(threads).unwrap(), &mut vec![(); threads], (0..5000).collect(), work),
            Err(49)
        );
    }
}

#[test]
fn cells_fit_a_search_whether_it_names_the_kind_or_says_kind() {
    let scene = "[world]\nsize = [100, 100]\n[actors.bird]\nspec = 'bird.act'\ncount = 2000";
    for target in ["bird", "kind"] {
        let spec = format!("A = near({target}, 20)?others.tick.A else tick.A");
        let files = [("scene.toml", scene), ("bird.act", &spec)];
        let simulation = Simulation::from_texts(&files, &Options::new().threads(1)).unwrap();
        assert_eq!(simulation.environment.herds[0].cell_size().round(), 20.0, "{target}");
    }
}
