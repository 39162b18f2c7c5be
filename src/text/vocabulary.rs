//! The word lists, each a section of a file in `data/`.

use super::List;

macro_rules! lists {
    ($($file:literal: $($name:ident $section:literal),*;)*) => {
        $($(pub static $name: List = List::new(include_str!($file), $section);)*)*

        static ALL: &[(&str, &List)] = &[$($(($section, &$name),)*)*];
    };
}

/// A list by the name of its section.
pub fn named(section: &str) -> Option<&'static List> {
    ALL.iter().find(|(name, _)| *name == section).map(|(_, list)| *list)
}

lists! {
    "data/adventures.txt":
        CREATURE_SIZES "creature_sizes",
        GOAL_CUES "goal_cues",
        MODULE_DIVISIONS "module_divisions",
        MODULE_HEADINGS "module_headings",
        MODULE_KEYS "module_keys",
        MODULE_NUMBERS "module_numbers",
        PLACE_CUES "place_cues",
        READ_ALOUD_CUES "read_aloud_cues",
        SPOILER_CUES "spoiler_cues",
        STAT_OPENINGS "stat_openings",
        STAT_PHRASES "stat_phrases",
        TABLE_TALK "table_talk";
    "data/copies.txt":
        BACKUP_FOLDERS "backup_folders",
        CONFLICT_MARKS "conflict_marks",
        COPY_OPENINGS "copy_openings",
        COPY_WORDS "copy_words",
        DEVICE_WORDS "device_words";
    "data/grammar.txt":
        ABSTRACT_ENDINGS "abstract_endings",
        NUMBER_WORDS "number_words",
        ABBREVIATIONS "abbreviations",
        ADVERBS "adverbs",
        AFFIXES "affixes",
        AUXILIARY_FORMS "auxiliary_forms",
        CLOSED_WORDS "closed_words",
        MODE_CUES "mode_cues",
        MODE_OPENERS "mode_openers",
        MODE_VERBS "mode_verbs",
        NAME_ENDINGS "name_endings",
        NUMBER_SCALES "number_scales",
        NUMBER_VALUES "number_values",
        PARTICLES "particles",
        PERSONS "persons",
        DEMONYM_ENDINGS "demonym_endings",
        DETERMINERS "determiners",
        ELISIONS "elisions",
        ENGLISH_MARKERS "english_markers",
        FUNCTION_WORDS "function_words",
        HABIT_WORDS "habit_words",
        INTERJECTIONS "interjections",
        IRREGULAR_OTHER "irregular_other",
        IRREGULAR_PAST "irregular_past",
        NAME_PARTICLES "name_particles",
        PREPOSITIONS "prepositions";
    "data/notes.txt":
        REVIVALS "revivals",
        DEATH_STATEMENTS "death_statements",
        TOPIC_HEADS "topic_heads",
        NOT_THERE_CUES "not_there_cues",
        BOOKKEEPING "bookkeeping",
        CASE_ENDINGS "case_endings",
        CHARACTER_WORDS "character_words",
        COLLECTION_WORDS "collection_words",
        DEATH_OPENINGS "death_openings",
        DISPOSITIONS "dispositions",
        DWELLING_CUES "dwelling_cues",
        DAY_WORDS "day_words",
        ERAS "eras",
        HOME_KEYS "home_keys",
        FIELDS "fields",
        KIND_FILES "kind_files",
        KIND_WORDS "kind_words",
        NOT_CANON_FILES "not_canon_files",
        NOT_CANON_FOLDERS "not_canon_folders",
        NOT_CANON_MARKS "not_canon_marks",
        NOWHERE "nowhere",
        PARTY_WORDS "party_words",
        PLACEHOLDERS "placeholders",
        PLANNED_MARKS "planned_marks",
        RUIN_WORDS "ruin_words",
        SAVED_NAMES "saved_names",
        STATUSES "statuses",
        TABLE_VOICES "table_voices",
        SUMMARY_HEADINGS "summary_headings",
        TIMELINE_COLUMNS "timeline_columns",
        TIMES_OF_DAY "times_of_day",
        WIDE_FOLDERS "wide_folders";
    "data/people.txt":
        AGE_WORDS "age_words",
        CLASSES "classes",
        CROWDED_TRADES "crowded_trades",
        LONG_LIVED "long_lived",
        RANKS "ranks",
        BORROWED_NAMES "borrowed_names",
        PERSON_ENDINGS "person_endings",
        PLACE_KEEPERS "place_keepers",
        KEEPING_WORDS "keeping_words",
        BODY_FEATURES "body_features",
        BODY_MARKS "body_marks",
        BODY_NOUNS "body_nouns",
        COLOURS "colours",
        CONDITIONS "conditions",
        GEAR "gear",
        GENDERED "gendered",
        GIVEN_NAMES "given_names",
        INJURIES "injuries",
        KIN "kin",
        TRADE_ENDINGS "trade_endings",
        LIMB_MARKS "limb_marks",
        LIMBS "limbs",
        OTHER_PERSON_CUES "other_person_cues",
        PASSING_LOOKS "passing_looks",
        PERSON_NOUNS "person_nouns",
        SPECIES "species",
        TITLES "titles",
        TRADES "trades";
    "data/story.txt":
        NOBODY "nobody",
        GESTURE_VERBS "gesture_verbs",
        LASTING_STATES "lasting_states",
        EXPOSITION_CUES "exposition_cues",
        QUESTION_WORDS "question_words",
        PREAMBLE_WORDS "preamble_words",
        NEARNESS_CUES "nearness_cues",
        POSTURE_VERBS "posture_verbs",
        ARRIVALS "arrivals",
        CHAT_MARKS "chat_marks",
        CORPSE_VERBS "corpse_verbs",
        DEATH_CUES "death_cues",
        DECISION_VERBS "decision_verbs",
        DENIALS "denials",
        DISTANCE_CUES "distance_cues",
        ENGINE_WORDS "engine_words",
        ENTRANCE_CUES "entrance_cues",
        HUMAN_VERBS "human_verbs",
        MEDIA "media",
        MOVE_WORDS "move_words",
        NAMING_WORDS "naming_words",
        NARRATOR_LABELS "narrator_labels",
        NATURE_VERBS "nature_verbs",
        OWN_GESTURES "own_gestures",
        OFFSCREEN_CUES "offscreen_cues",
        OPENING_MESSAGES "opening_messages",
        PERCEPTION_VERBS "perception_verbs",
        PERSON_TAKERS "person_takers",
        PRESENCE_CUES "presence_cues",
        REUNION_WORDS "reunion_words",
        REVEAL_CUES "reveal_cues",
        SCAFFOLDING "scaffolding",
        SCENE_CUES "scene_cues",
        FRAME_CUES "frame_cues",
        MENDING_WORDS "mending_words",
        SETTING_VERBS "setting_verbs",
        SPEECH_VERBS "speech_verbs",
        STATE_VERBS "state_verbs",
        SUMMONS "summons",
        WRITING_CUES "writing_cues";
    "data/visibility.txt":
        ANSWERS "answers",
        CUE_ANCHORS "cue_anchors",
        CUE_FRAGMENTS "cue_fragments",
        CUE_WORDS "cue_words",
        DOUBTFUL_WORDS "doubtful_words",
        EXCEPTIONS "exceptions",
        FLAG_KEYS "flag_keys",
        PLANNED_STATUSES "planned_statuses",
        SECRET_TOPICS "secret_topics",
        SENTENCE_CUES "sentence_cues",
        TITLE_CUES "title_cues";
    "data/world.txt":
        RULES_WORDS "rules_words",
        ANTIQUE_CUES "antique_cues",
        NAME_HEADS "name_heads",
        CAPITALISED_WORDS "capitalised_words",
        ERA_THINGS "era_things",
        FIXTURES "fixtures",
        GAME_TERM_CUES "game_term_cues",
        GAME_TERMS "game_terms",
        GENRE_WORDS "genre_words",
        IDEAS "ideas",
        LIGHT_WORDS "light_words",
        PLACE_KINDS "place_kinds",
        GENERAL_KINDS "general_kinds",
        PLAIN_PLACE_WORDS "plain_place_words",
        PLACE_LABELS "place_labels",
        REAL_PLACES "real_places",
        TRADE_SIGNS "trade_signs";
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_list_has_its_section() {
        for (section, list) in super::ALL {
            assert!(list.rows().next().is_some(), "[{section}] is missing or empty");
        }
    }
}
