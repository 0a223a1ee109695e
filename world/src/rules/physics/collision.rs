//! Two bots that overlap.

use crate::math::{CAP, Vec2, limit, max, min};
use crate::scenario::settings::Physics;
use crate::state::Motion;

/// Two bots that are both slower than this are parted completely at once.
const STILL: f64 = 1e-4;
/// The share of their closing speeds that two bots exchange.
const KEPT_SPEED: f64 = 0.99;

#[inline]
pub(crate) fn overlap(a: &Motion, b: &Motion) -> bool {
    discs_overlap((a.position, a.radius), (b.position, b.radius))
}

/// Each disc is a centre and a radius. Two on the very same spot do not count as overlapping, since nothing tells which
/// way to part them.
#[inline]
pub(crate) fn discs_overlap(a: (Vec2, f64), b: (Vec2, f64)) -> bool {
    let (squared, reach) = ((b.0 - a.0).length_squared(), a.1 + b.1);
    (squared < reach * reach) & (squared > 0.0)
}

/// How bots bounce off each other.
#[derive(Clone, Copy)]
pub(crate) struct Bounce {
    elasticity: f64,
    /// The share of an overlap that moving bots lose in one cycle.
    parting_share: f64,
}

impl Bounce {
    pub fn new(&Physics { elasticity, .. }: &Physics) -> Self {
        Self { elasticity, parting_share: 1.0 / (1.0 + libm::pow(55.0, 0.3 - elasticity)) }
    }

    /// Pushes two bots that [`overlap`] apart, and changes their velocities.
    #[inline(always)]
    pub fn collide(self, a: &mut Motion, b: &mut Motion) {
        let offset = b.position - a.position;
        let distance = offset.length();
        let (normal, depth) = (offset * (1.0 / distance), a.radius + b.radius - distance);
        let still = |bot: &Motion| bot.velocity.length_squared() < STILL * STILL;
        let (way_a, way_b) = if (a.anchored && b.anchored) || (still(a) && still(b)) {
            (depth / 2.0, depth / 2.0)
        } else {
            let way = depth * self.parting_share / (a.mass + b.mass);
            (way * b.mass, way * a.mass)
        };
        a.position -= normal * way_a;
        b.position += normal * way_b;

        let approach = |bot: &Motion, closing: f64| Approach {
            velocity: normal * (KEPT_SPEED * closing),
            mass: if bot.anchored { CAP } else { bot.mass },
        };
        let (of_a, of_b) =
            (approach(a, max(a.velocity.dot(normal), 0.0)), approach(b, min(b.velocity.dot(normal), 0.0)));
        if !a.anchored {
            a.velocity += self.rebound(of_a, of_b);
        }
        if !b.anchored {
            b.velocity += self.rebound(of_b, of_a);
        }
    }

    /// The change in a bot's velocity.
    #[inline(always)]
    fn rebound(self, own: Approach, other: Approach) -> Vec2 {
        let momentum = own.velocity * limit(own.mass - self.elasticity * other.mass, CAP)
            + other.velocity * limit((1.0 + self.elasticity) * other.mass, CAP);
        momentum.limited(CAP) * (1.0 / (own.mass + other.mass)) - own.velocity
    }
}

/// The part of a bot's velocity that points at the other bot, and the mass behind it.
#[derive(Clone, Copy)]
struct Approach {
    velocity: Vec2,
    mass: f64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bots_at_rest_are_parted_until_they_just_touch() {
        let at = |x| Motion { position: Vec2::new(x, 0.0), radius: 60.0, mass: 1.0, ..Motion::default() };
        let (mut a, mut b) = (at(100.0), at(164.0));
        Bounce { elasticity: 0.0, parting_share: 0.25 }.collide(&mut a, &mut b);
        assert_eq!((a, b), (at(72.0), at(192.0)));
        assert!(!overlap(&a, &b) && !overlap(&a, &a));
    }
}
