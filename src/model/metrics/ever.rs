//! Each `ever`, taken out of what stands around it.
//!
//! It is watched at every tick and for every member, even where an `and`, an `if` or a filter would
//! not come to it. Where it stands, it is then only looked up.

use crate::lang::{Expr, Form, Reduction, Type};
use std::collections::BTreeMap;
use std::sync::Arc;

pub enum Watched {
    Condition(Arc<Expr>),
    /// A count of the members for which the condition holds.
    EachMember(Arc<Expr>),
}

/// Adds each `ever` of an expression, by its site. `around` are the `let`s and runs that it is in.
pub fn gather<'a>(expr: &'a Expr, around: &mut Vec<&'a Expr>, found: &mut BTreeMap<u64, Watched>) {
    if let Form::Ever(site) = expr.form {
        found.entry(site).or_insert_with(|| watched(expr.operands[0].clone(), around));
    }
    for (place, operand) in expr.operands.iter().enumerate() {
        let binds = place > 0 && matches!(expr.form, Form::Let(_) | Form::Reduce(..));
        around.extend(binds.then_some(expr));
        gather(operand, around, found);
        around.truncate(around.len() - usize::from(binds));
    }
}

fn watched(condition: Arc<Expr>, around: &[&Expr]) -> Watched {
    let run = around.iter().enumerate().find_map(|(place, outer)| match outer.form {
        // That of a histogram's bins is no member's.
        Form::Reduce(how, member) if how != Reduction::Array => Some((place, member)),
        _ => None,
    });
    let Some((place, member)) = run else {
        return Watched::Condition(with_handles(condition, around));
    };
    let span = condition.span;
    let group = with_handles(around[place].operands[0].clone(), &around[..place]);
    let parts = vec![group, with_handles(condition, around)];
    Watched::EachMember(Expr::new(
        Form::Reduce(Reduction::Count, member),
        parts,
        Type::Integer,
        span,
    ))
}

/// Inside those of the `let`s that it needs.
fn with_handles(expr: Arc<Expr>, around: &[&Expr]) -> Arc<Expr> {
    around.iter().rfold(expr, |inner, outer| match outer.form {
        Form::Let(name) if inner.has(&mut |part| part.form == Form::Bound(name)) => {
            inner.rewritten(outer.form, vec![outer.operands[0].clone(), inner.clone()])
        }
        _ => inner,
    })
}
