//! Whether a session bears out what a model says of it.

use anyhow::{Context, Result, ensure};

use super::proposal::{Piece, Sort};
use crate::campaign::{Campaign, Kind, PassageId};
use crate::syntax::Meaning;
use crate::text::vocabulary::LIGHT_WORDS;
use crate::text::{Prose, bare_name, bases, content_stems, content_words, fold_phrase, number_at, stem};

/// How far on either side of its quotation a change may find its words, in bytes.
const REACH: usize = 900;

/// Of the words of `claim` that are not names, how many `source` has, or has words like; and of how many.
pub(super) fn borne_out(campaign: &Campaign, claim: &str, source: &str) -> (usize, usize) {
    let read = |word: String| (stem(&word), bases(&word).map(|base| Meaning::of(&base)).collect::<Vec<_>>());
    let said: Vec<_> = content_words(source).map(read).collect();
    let is_telling = |word: &String| !LIGHT_WORDS.has_form(word) && !campaign.has_name_word(word) && word != "party";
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
    // A few words of the quotation itself, and a fair share of the turn around it.
    let says = |claim: &str, share: usize| {
        let (found, all) = borne_out(campaign, claim, around);
        found * 100 >= all * share && (all == 0 || borne_out(campaign, claim, quote).0 > 0 || found * 2 >= all)
    };
    let is_to_the_point = match piece.kind {
        Sort::Event | Sort::Learned | Sort::ThreadOpened => says(&piece.text, 34),
        Sort::State => {
            says(&piece.text, 20) && (names(around, Kind::PEOPLE) || campaign.find(&piece.name, &[Kind::Pc]).is_some())
        }
        Sort::Gains | Sort::Loses => borne_out(campaign, &piece.text, quote).0 > 0,
        Sort::Disposition | Sort::Dies => names(around, Kind::PEOPLE),
        Sort::Hp | Sort::Gold => adds_up(campaign, piece, quote),
        Sort::ThreadResolved => campaign.find(&piece.name, &[Kind::Thread]).is_some_and(|id| {
            let about: Vec<&str> = campaign.passages(id).map(|it| campaign[it].text.as_str()).collect();
            // A thread's own title is a name too, and here its words count.
            let (own, said): (Vec<_>, Vec<_>) = (content_stems(&piece.name).collect(), content_stems(around).collect());
            borne_out(campaign, &about.join(" "), around).0 + own.iter().filter(|it| said.contains(it)).count() >= 2
        }),
        Sort::HookPlayed => piece.hook(hooks).is_some_and(|hook| says(&campaign[hook].text, 25)),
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
