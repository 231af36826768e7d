//! The scene's text, and the character in it.

use glam::{Vec3, vec3};
use ik_core::ClipRef;

use super::constraints::Rigging;
use super::stance::{Stance, USUAL_LEG};
use super::text::{Page, number, quoted, triple};
use super::{Note, set};
use crate::recognise::{ManyLegged, TwoBoneLimb};

pub(super) fn write(path: &str, rigging: &Rigging, stance: &Stance, notes: &[Note]) -> String {
    let mut page = Page::default();
    page.comment("A first scene from `ik init`. See it with `ik render`, and edit it as you like.");
    page.comment("Metres, seconds and degrees; +Y is up and +Z is forward.");
    if !notes.is_empty() {
        page.comment("");
    }
    notes.iter().for_each(|note| page.comment(&format!("Note: {note}.")));
    page.nest("Scene(", ")", |page| {
        page.nest("entities: [", "],", |page| {
            set::ground(page, rigging, stance);
            set::ball(page, rigging, stance);
            page.blank();
            page.nest("(", "),", |page| Hero { path, rigging, stance }.write(page));
        });
    });
    page.text
}

struct Hero<'a> {
    path: &'a str,
    rigging: &'a Rigging<'a>,
    stance: &'a Stance<'a>,
}

impl Hero<'_> {
    fn write(&self, page: &mut Page) {
        page.line(format!("name: {},", self.rigging.free_name("Hero")));
        if self.stance.lift == 0.0 || !self.rigging.finds_footing() {
            return self.model(page, |page| self.footing(page));
        }
        page.nest("components: [", "],", |page| self.footing(page));
        page.comment(
            "The feet take that entity for the floor, and the model's origin is elsewhere.",
        );
        page.nest("children: [(", ")],", |page| self.model(page, |_| {}));
    }

    fn model(&self, page: &mut Page, more_components: impl FnOnce(&mut Page)) {
        let stance = self.stance;
        page.line(format!("model: {},", quoted(self.path)));
        if stance.lift != 0.0 {
            page.line(format!("position: {},", triple(Vec3::Y * stance.lift)));
        }
        if stance.rotation() != Vec3::ZERO {
            page.line(format!("rotation: {}, // upright, facing +Z", triple(stance.rotation())));
        }
        if stance.found.scale != 1.0 {
            page.line(format!("scale: {}, // to metres", number(stance.found.scale)));
        }
        page.nest("components: [", "],", |page| {
            self.player(page);
            more_components(page);
        });
        page.nest("bones: {", "},", |page| self.bones(page));
    }

    fn player(&self, page: &mut Page) {
        let (model, Some(index)) = (self.stance.model, self.stance.clip) else { return };
        let by_name = ClipRef::from(model.clips()[index].name().as_str());
        let clip = if model.find_clip(&by_name) == Some(index) { by_name } else { index.into() };
        let strip = if self.stance.travels() { ", root_motion: Strip" } else { "" };
        page.comment("The clip gives the pose, and constraints bend it. `ik inspect` lists clips.");
        page.line(format!("AnimationPlayer(clip: {}{strip}),", quoted(&clip.to_string())));
    }

    fn footing(&self, page: &mut Page) {
        if let Some(motion) = set::motion(self.rigging, self.stance) {
            page.comment(match self.rigging.walker {
                Some(_) => "Move it as you like: the legs only watch where it goes.",
                None => "At this speed, the clip's planted feet stay put.",
            });
            page.line(motion + ",");
        }
        if let Some(creature) = self.rigging.walker {
            self.walker(page, creature);
        }
        let Some(feet) = &self.rigging.feet else { return };
        page.comment("Plants the feet on the ground, and lowers the hips to let them.");
        let stature = Some(self.stance.leg / USUAL_LEG).filter(|it| !(0.67..1.5).contains(it));
        feet.write(page, self.rigging, self.stance, stature.unwrap_or(1.0));
        if let Some(stature) = stature {
            page.comment(
                "Multiplies every length in FootIk, which fits its defaults to these legs.",
            );
            page.line(format!("CharacterSettings(length_scale: {}),", number(stature)));
        }
    }

    fn walker(&self, page: &mut Page, creature: &ManyLegged) {
        let name = |bone| self.rigging.name(bone);
        page.comment("Steps with no clip. Strides and timing are worked out from the rest pose.");
        page.nest(&format!("Walker(body: {}, legs: [", name(creature.body)), "]),", |page| {
            for leg in &creature.legs {
                page.line(format!("(foot: {}, root: {}),", name(leg.foot), name(leg.root)));
            }
        });
    }

    fn bones(&self, page: &mut Page) {
        let (rigging, stance) = (self.rigging, self.stance);
        let ball = rigging.free_name("Ball");
        let mut limb = |comment: &str, limb: &TwoBoneLimb, fields: &[String]| {
            page.comment(comment);
            let rig_fields = rigging.limb_fields(limb);
            page.nest(&format!("{}: [TwoBoneIk(", rigging.name(limb.end)), ")],", |page| {
                fields.iter().chain(&rig_fields).for_each(|field| page.line(field));
            });
        };
        let fixed = |place: Vec3| format!("target_position: {},", triple(place));
        let loose_wrist = || "keep_end_rotation: false,".to_owned();
        if let Some(arm) = rigging.arms.first() {
            let offset = format!("target_offset: {},", triple(-set::grip(stance, arm)));
            let fields =
                [format!("target: {ball},"), offset, "soft: Sine(),".into(), loose_wrist()];
            limb(
                "Brings the wrist up behind the ball. The elbow points along the pole.",
                arm,
                &fields,
            );
        }
        if let ([reaching, other], None) = (&rigging.arms[..], stance.clip) {
            let shoulder = stance.place(other.upper);
            let out = (shoulder.x - stance.place(reaching.upper).x).signum();
            let hand = shoulder + vec3(0.35 * out, -0.85, 0.2) * other.length * stance.found.scale;
            limb(
                "With no clip to lower it, this arm would stick out.",
                other,
                &[fixed(hand), loose_wrist()],
            );
        }
        if let Some(head) = &rigging.head {
            let (name, axes) = (rigging.name(head.bone), Rigging::head_fields(head));
            page.comment("Watches the ball. The axes are the bone's own.");
            page.line(format!("{name}: [LookAt(target: {ball}, {axes}, max_angle: 60)],"));
        }
        for &(loose, end) in &rigging.followers {
            let (loose, end) = (rigging.name(loose), rigging.name(end));
            page.line(format!("{loose}: [CopyPosition(source: {end}, run: Late)],"));
        }
    }
}
