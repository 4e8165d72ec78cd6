use super::threads::on_ranks;
use super::*;

fn message(result: Result<(), Error>) -> String {
    result.unwrap_err().problems()[0].message.clone()
}

#[test]
fn lists_of_any_length_are_merged_in_order() {
    let own = |rank: usize| (0..rank * rank * 700).map(move |at| (at * (4 - rank) / 3, rank, at));
    let mut expected: Vec<_> = (0..4).flat_map(own).collect();
    expected.sort_unstable();
    for audience in [Audience::Everyone, Audience::Leader] {
        let seen = on_ranks(4, |ranks| {
            let mut seen = Vec::new();
            let visit = |lot: Vec<_>| {
                seen.push(lot);
                Ok::<_, ()>(())
            };
            ranks.in_order(own(ranks.rank()), |it| (it.0, it.1), audience, visit).unwrap();
            assert!(seen.iter().all(|lot| lot.len() <= 512));
            seen.concat()
        });
        assert_eq!(seen[0], expected);
        assert_eq!(seen[3].len(), if audience == Audience::Leader { 0 } else { expected.len() });
    }
}

#[test]
fn the_earliest_fault_ends_all_wherever_they_are_and_leaves_them_in_step() {
    let ends = on_ranks(4, |ranks| {
        let failed = ranks.together(|| {
            let fault = |id| {
                ranks.blame(id);
                Err(Error::fault(format!("actor {id}"), ""))
            };
            match ranks.rank() {
                0 => _ = ranks.gather("on and on".to_owned()),
                1 => ranks.next_stage(),
                2 => return fault(9),
                _ => return fault(7),
            }
            fault(1)
        });
        (message(failed), ranks.sum(1))
    });
    assert_eq!(ends, vec![("actor 7".to_owned(), 4); 4]);
}

#[test]
fn what_a_rank_works_out_after_a_miss_reaches_nobody() {
    on_ranks(3, |ranks| {
        let work = || {
            if ranks.rank() == 1 {
                ranks.miss();
            }
            Ok(ranks.sum(1))
        };
        assert_eq!(ranks.unless_missed(work), Ok(None));
        assert_eq!(message(ranks.together(work).map(drop)), "a rank read what only another has");
    });
}

#[test]
fn a_rank_that_panics_or_goes_hangs_nobody() {
    let ends = on_ranks(3, |ranks| {
        let broken = ranks.together(|| {
            assert!(ranks.rank() != 1, "it broke");
            Ok(_ = ranks.sum(1))
        });
        assert_eq!(message(broken), "a worker failed: it broke");
        (ranks.rank() != 2).then(|| message(ranks.together(|| Ok(_ = ranks.sum(1)))))
    });
    assert_eq!(ends[..2], [Some("rank 2 has gone".into()), Some("rank 2 has gone".into())]);
}

#[test]
fn a_rank_that_fails_before_inner_work_ends_those_that_have_begun_it() {
    let ends = on_ranks(3, |ranks| {
        let end = ranks.together(|| match ranks.rank() {
            1 => Err(Error::fault("early", "")),
            _ => ranks.unless_missed(|| {
                (ranks.rank() == 2).then(|| ranks.miss());
                Ok(ranks.gather(0))
            }),
        });
        (end.unwrap_err().problems()[0].message.clone(), ranks.gather(ranks.rank()))
    });
    assert_eq!(ends, vec![("early".to_owned(), vec![0, 1, 2]); 3]);
}
