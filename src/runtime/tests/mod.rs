mod engines;

use super::clock::beat;
use super::simulation::contained;
use crate::diagnostic::{Error, ErrorKind};
use crate::pool::Pool;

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
