//! Two bots that overlap.

use crate::bot::Bot;
use crate::math::{CAP, Vec2, limit, max, min};
use crate::senses::touch;

/// Two bots that are both slower than this part at once.
const STILL: f64 = 1e-4;
const KEPT_SPEED: f64 = 0.99;

#[inline]
pub(crate) fn overlap(a: &Bot, b: &Bot) -> bool {
    let (squared, reach) = ((b.position - a.position).length_squared(), a.radius + b.radius);
    (squared < reach * reach) & (squared > 0.0)
}

/// The share of an overlap that moving bots lose in one cycle.
pub(crate) fn parting_share(elasticity: f64) -> f64 {
    1.0 / (1.0 + libm::pow(55.0, 0.3 - elasticity))
}

/// Parts two bots if they overlap, and tells whether they did. `share` is the [`parting_share`] of `elasticity`.
#[inline]
pub(crate) fn collide(a: &mut Bot, b: &mut Bot, elasticity: f64, share: f64) -> bool {
    if !overlap(a, b) {
        return false;
    }
    let offset = b.position - a.position;
    let distance = offset.length();
    let (normal, depth) = (offset * (1.0 / distance), a.radius + b.radius - distance);
    let still = |bot: &Bot| bot.velocity.length_squared() < STILL * STILL;
    let (way_a, way_b) = if (a.anchored && b.anchored) || (still(a) && still(b)) {
        (depth / 2.0, depth / 2.0)
    } else {
        let way = depth * share / (a.mass + b.mass);
        (way * b.mass, way * a.mass)
    };
    a.position -= normal * way_a;
    b.position += normal * way_b;

    let approach = |bot: &Bot, closing: f64| {
        (normal * (KEPT_SPEED * closing), if bot.anchored { CAP } else { bot.mass })
    };
    let (of_a, of_b) =
        (approach(a, max(a.velocity.dot(normal), 0.0)), approach(b, min(b.velocity.dot(normal), 0.0)));
    rebound(a, of_a, of_b, elasticity);
    rebound(b, of_b, of_a, elasticity);
    touch(a, b.position);
    touch(b, a.position);
    (a.touched, b.touched) = (b.slot, a.slot);
    true
}

/// Each side is a velocity towards the other, and a mass.
#[inline]
fn rebound(bot: &mut Bot, (own, mass): (Vec2, f64), (other, other_mass): (Vec2, f64), elasticity: f64) {
    if !bot.anchored {
        let momentum = own * limit(mass - elasticity * other_mass, CAP)
            + other * limit((1.0 + elasticity) * other_mass, CAP);
        bot.velocity += momentum.limited(CAP) * (1.0 / (mass + other_mass)) - own;
    }
}
