//! Whether a session bears out what a model says of it.

use anyhow::{Context, Result, ensure};

use super::proposal::{Piece, Sort};
use crate::campaign::{Campaign, Kind, PassageId};
use crate::syntax::Meaning;
use crate::text::vocabulary::{DEATH_WORDS, LIGHT_WORDS};
use crate::text::{Prose, bare_name, bases, content_words, fold_phrase, number_at, stem};

/// How far on either side of its quotation a change may find its words, in bytes.
const REACH: usize = 1200;

/// Of the telling words of `claim`, how many `source` has, or has words like; and of how many.
pub(super) fn borne_out(campaign: &Campaign, claim: &str, source: &str) -> (usize, usize) {
    let read = |word: String| (stem(&word), bases(&word).map(|base| Meaning::of(&base)).collect::<Vec<_>>());
    let said: Vec<_> = content_words(source).map(read).collect();
    // The player's characters are in every turn, named or not.
    let ours: Vec<String> = campaign.of_kind(Kind::Pc).flat_map(|id| content_words(&campaign[id].name)).collect();
    let is_telling = |word: &String| {
        !LIGHT_WORDS.has_form(word) && word != "party" && !ours.iter().any(|it| it == word.trim_end_matches("'s"))
    };
    let claimed: Vec<_> = content_words(claim).filter(is_telling).map(read).collect();
    let is_said = |(own, meanings): &&(String, Vec<Meaning>)| {
        said.iter()
            .any(|(stem, others)| stem == own || others.iter().any(|it| meanings.iter().any(|own| own.is_like(it))))
    };
    (claimed.iter().filter(is_said).count(), claimed.len())
}

/// Returns the session's own words, if it has the piece's quotation and that is to the point.
pub(super) fn quotation<'s>(
    campaign: &Campaign,
    piece: &Piece,
    session: &Prose<'s>,
    hooks: &[PassageId],
) -> Result<&'s str> {
    let bytes = session.locate(&piece.quote).context("its quotation is not in the session")?;
    let text = session.text;
    let (quote, around) = (
        &text[bytes.clone()],
        &text[text.floor_char_boundary(bytes.start.saturating_sub(REACH))..text.ceil_char_boundary(bytes.end + REACH)],
    );
    let names = |text: &str, kinds: &[Kind]| {
        let found = campaign.find_names(&Prose::read(text));
        campaign.find(&piece.name, kinds).is_some_and(|id| found.iter().any(|it| it.ids.contains(&id)))
    };
    // A summing-up has words of its own, but most of them are those of the turn that it quotes.
    let says = |claim: &str, percent: usize| {
        let (found, all) = borne_out(campaign, claim, around);
        all == 0 || found * 100 > all * percent
    };
    let is_to_the_point = match piece.kind {
        Sort::Event | Sort::Learned | Sort::ThreadOpened => says(&piece.text, 50),
        Sort::State => {
            says(&piece.text, 20) && (names(around, Kind::PEOPLE) || campaign.find(&piece.name, &[Kind::Pc]).is_some())
        }
        Sort::Gains | Sort::Loses => borne_out(campaign, &piece.text, quote).0 > 0,
        Sort::Disposition => names(around, Kind::PEOPLE),
        Sort::Dies => names(around, Kind::PEOPLE) && DEATH_WORDS.occurs(&Prose::read(around).tokens),
        Sort::Hp | Sort::Gold => adds_up(campaign, piece, quote),
        Sort::ThreadResolved => campaign.find(&piece.name, &[Kind::Thread]).is_some_and(|id| {
            let about: Vec<&str> = campaign.passages(id).map(|it| campaign[it].text.as_str()).collect();
            says(&campaign[id].name, 0) || says(&about.join(" "), 40)
        }),
        Sort::HookPlayed => piece.hook(hooks).is_some_and(|hook| says(&campaign[hook].text, 10)),
        _ => fold_phrase(around).contains(&bare_name(&piece.name)) && says(&piece.text, 20),
    };
    ensure!(is_to_the_point, "its quotation does not show it");
    Ok(quote)
}

/// Whether the quotation gives the new total, or the difference from the note's.
fn adds_up(campaign: &Campaign, piece: &Piece, quote: &str) -> bool {
    let field = if piece.kind == Sort::Hp { crate::campaign::Field::Hp } else { crate::campaign::Field::Gold };
    let old = campaign.find(&piece.name, &[Kind::Pc]).and_then(|id| campaign[id].text(field)?.parse::<u32>().ok());
    let (tokens, Ok(new)) = (Prose::read(quote).tokens, piece.text.trim().parse::<u32>()) else { return false };
    (0..tokens.len())
        .filter_map(|at| number_at(&tokens[at..]))
        .any(|(_, said)| said == new || old.is_some_and(|old| old.abs_diff(new) == said))
}
