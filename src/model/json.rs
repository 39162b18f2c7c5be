//! Finds the JSON in a reply, past code fences and chatter.

use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value};

use super::{Reply, Usage};
use crate::text::clip;

/// A reply that was asked to be a `T`. Its tokens are spent whether it is one or not.
#[derive(Debug)]
pub struct Answer<T> {
    pub value: Result<T, Malformed>,
    pub usage: Option<Usage>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    #[error("the answer broke off in the middle of its JSON")]
    CutOff,
    #[error("the answer holds no JSON")]
    NoJson,
    #[error("the answer is not of the shape that was asked for: {0}")]
    Shape(String),
}

impl<T: DeserializeOwned> Answer<T> {
    pub(super) fn read(reply: &Reply) -> Self {
        Self { value: find(&reply.text), usage: reply.usage }
    }
}

/// The last object that is a `T`, since a model may repeat the example before it answers.
fn find<T: DeserializeOwned>(text: &str) -> Result<T, Malformed> {
    let (mut found, mut rest) = (Err(Malformed::NoJson), text);
    while let Some(from_brace) = rest.find('{').and_then(|at| rest.get(at..)) {
        let mut values = Deserializer::from_str(from_brace).into_iter::<Value>();
        let length = match values.next() {
            Some(Ok(value)) => {
                let read = T::deserialize(value).map_err(|error| Malformed::Shape(clip(&error.to_string(), 200)));
                found = if read.is_ok() || found.is_err() { read } else { found };
                values.byte_offset()
            }
            Some(Err(error)) if error.is_eof() => return Err(Malformed::CutOff),
            // An object inside a broken one is only a part of the answer, and might pass for all of it.
            _ => extent(from_brace),
        };
        rest = from_brace.get(length..).unwrap_or_default();
    }
    found
}

/// The bytes up to the brace that closes the first one, or else all of them.
fn extent(from_brace: &str) -> usize {
    let mut depth = 0_i64;
    let closes = |byte: u8| {
        depth += i64::from(byte == b'{') - i64::from(byte == b'}');
        depth == 0
    };
    from_brace.bytes().position(closes).map_or(from_brace.len(), |at| at + 1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::jumble;

    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Purse {
        gold: u8,
    }

    #[test]
    fn finds_the_answer_and_never_a_part_of_it() {
        for (text, wanted) in [
            ("Sure {thing}!\n```json\n{\"gold\": 3}\n```\nAnything {else}?", Ok(3)),
            ("Like {\"gold\": 1}, so: {\"gold\": 3} and {\"x\": 1}", Ok(3)),
            ("{\"all\": [{\"gold\": 3}, {\"go", Err(Malformed::CutOff)),
            ("{\"all\": [oops, {\"gold\": 3}]}", Err(Malformed::NoJson)),
            ("No.", Err(Malformed::NoJson)),
        ] {
            assert_eq!(find::<Purse>(text).map(|purse| purse.gold), wanted, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::config())]

        #[test]
        fn the_last_whole_answer_is_found_among_any_chatter(
            chatter in prop::array::uniform3(jumble("Sure!¦ ¦\n¦```json\n¦```¦{name}¦{\"silver\": 9}¦[1]¦\"¦é", 6)),
            golds: [u8; 2],
            cut in 1..9_usize,
        ) {
            let ([before, between, after], [example, answer]) = (&chatter, golds.map(|gold| format!("{{\"gold\": {gold}}}")));
            prop_assume!(chatter.iter().all(|it| it.matches('{').count() == it.matches('}').count()));
            prop_assert_eq!(find(&format!("{before}{example}{between}{answer}{after}")), Ok(Purse { gold: golds[1] }));
            prop_assert_eq!(find::<Purse>(&format!("{before}{example}{between}{}", &answer[..cut])), Err(Malformed::CutOff));
            prop_assert!(find::<Purse>(&chatter.concat()).is_err());
        }
    }
}
