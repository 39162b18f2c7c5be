//! The kind of scene, which chooses the narrator's guidance.

use super::Scene;
use crate::campaign::Moment;
use crate::reading::Reading;
use crate::syntax::Mode;
use crate::text::vocabulary::SCENE_CUES;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString, serde::Serialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum SceneKind {
    Combat,
    Reunion,
    Preparation,
    Exploration,
    Social,
}

impl SceneKind {
    pub fn of(message: &Reading, scene: &Scene, moments: &[Moment]) -> Self {
        let prose = message.prose();
        let cued: Vec<Self> = (0..prose.tokens.len())
            .filter_map(|at| {
                let kind: Self = SCENE_CUES.starts(&prose.tokens[at..])?.1.first()?.parse().ok()?;
                // Asking about the attack starts no fight.
                let is_talk = !prose.tokens[at].is_narration()
                    || prose.key_before(at, 1) == "the"
                    || !(message.is_in_scene(at) || message.syntax.mode_at(at) == Mode::Planned);
                (kind != Self::Combat || !is_talk).then_some(kind)
            })
            .collect();
        if cued.contains(&Self::Combat) {
            Self::Combat
        } else if moments.iter().any(|moment| moment.is_reunion) {
            Self::Reunion
        } else if let Some(first) = cued.first() {
            *first
        } else if !scene.present.is_empty() {
            Self::Social
        } else {
            Self::Exploration
        }
    }
}
