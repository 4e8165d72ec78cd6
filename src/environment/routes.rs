//! Settling the actors' routes, once all have moved.

use super::{DeviceKey, Environment, Requests, Route};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::pool::Pool;
use crate::scene::Scene;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Routes in one task.
const CHUNK: usize = 8;

impl Environment {
    /// Must come before the sort.
    pub fn settle_routes(
        &mut self,
        scene: &Scene,
        requests: &[&Requests],
        pool: &Pool,
    ) -> Result<(), Error> {
        let routes = &mut self.impressions.routes;
        let solids = &self.solids;
        let errands = requests.iter().flat_map(|batch| &batch.errands);
        routes.extend(errands.map(|(organ, errand)| (*organ, Route::new(*errand))));
        if routes.is_empty() {
            return Ok(());
        }
        let mut bodies = Vec::new();
        for population in self.populations.iter().filter(|population| population.info.plans) {
            for (row, &actor) in population.ids[..population.living].iter().enumerate() {
                let own = DeviceKey { actor, serial: 0 }..=DeviceKey { actor, serial: u32::MAX };
                let body = (population.positions.get(row), f64::from(population.radius(row)));
                bodies.extend(routes.range(own).map(|(organ, _)| (*organ, body)));
            }
        }
        bodies.sort_unstable_by_key(|(organ, _)| *organ);
        assert_eq!(bodies.len(), routes.len(), "only the living have routes");
        let mut tasks: Vec<_> = routes.values_mut().zip(bodies).collect();
        let total = AtomicUsize::new(0);
        pool.map(tasks.chunks_mut(CHUNK), |tasks| {
            for (itinerary, (_, body)) in tasks {
                if total.load(Relaxed) <= limits::ROUTE_POINTS {
                    itinerary.update(solids, *body, !scene.tracks.is_empty());
                    total.fetch_add(itinerary.size(), Relaxed);
                }
            }
        });
        if total.into_inner() > limits::ROUTE_POINTS {
            let now = self.now;
            let most = limits::ROUTE_POINTS;
            let message =
                format!("at tick {now}, the actors' routes would hold over {most} points");
            return Err(Error::fault(message, "let fewer actors plan, or use larger voxels"));
        }
        Ok(())
    }
}
