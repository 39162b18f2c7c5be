//! The lines of a PDF, each with its size and its place on the page.
//!
//! The library panics on some files and overflows its stack on others, so call this in a process of its own.

use std::io;

use flate2::read::ZlibDecoder;
use pdf_extract::{Document, MediaBox, Object, OutputDev, OutputError, Stream, Transform};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::PrintedLine;

#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum Fault {
    #[error("this PDF is encrypted; open it with its password, save a copy that has none, and import that")]
    Encrypted,
    #[error("this PDF has no text, as happens when pages are scanned; run it through OCR, and import the result")]
    Scanned,
    #[error(
        "this PDF is damaged, or of a kind that cannot be read; get a fresh copy, or save its text and import that"
    )]
    Damaged,
}

/// The lines of each page, in the order in which they are drawn. Typesetters draw column by column.
pub fn pages(bytes: &[u8]) -> Result<Vec<Vec<PrintedLine>>, Fault> {
    /// A scan may still bear a page number or a buyer's stamp as text.
    const FEWEST_WORDS_A_PAGE: usize = 15;
    let mut document = Document::load_mem(bytes).map_err(|error| match error {
        pdf_extract::Error::InvalidPassword | pdf_extract::Error::Decryption(_) => Fault::Encrypted,
        _ => Fault::Damaged,
    })?;
    // One that opens with no password has been decrypted by now.
    if document.is_encrypted() {
        return Err(Fault::Encrypted);
    }
    if !is_whole(&document) {
        return Err(Fault::Damaged);
    }
    // The library would read each picture as if it were text and drawing commands.
    let mut has_pictures = false;
    for stream in document.objects.values_mut().filter_map(|object| object.as_stream_mut().ok()) {
        if stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|name| name == b"Image") {
            stream.set_plain_content(Vec::new());
            has_pictures = true;
        }
    }
    let mut reader = Reader::default();
    pdf_extract::output_doc(&document, &mut reader).map_err(|_| Fault::Damaged)?;
    let words = |page: &Vec<PrintedLine>| page.iter().map(|line| line.text.split(' ').count()).sum::<usize>();
    match reader.pages.iter().map(words).max().unwrap_or(0) {
        most if most == 0 || (has_pictures && most < FEWEST_WORDS_A_PAGE) => Err(Fault::Scanned),
        _ => Ok(reader.pages),
    }
}

/// The library passes over a page or a stream that it cannot find, and keeps what it can of a corrupt one.
fn is_whole(document: &Document) -> bool {
    let pages = document.get_pages();
    let tree = document.catalog().and_then(|catalog| catalog.get_deref(b"Pages", document)).and_then(Object::as_dict);
    let count = tree.and_then(|tree| tree.get_deref(b"Count", document)).and_then(Object::as_i64);
    let unpacks = |id| document.get_object(id).and_then(Object::as_stream).is_ok_and(is_sound);
    !pages.is_empty()
        && count.is_ok_and(|count| usize::try_from(count) == Ok(pages.len()))
        && pages.values().flat_map(|page| document.get_page_contents(*page)).all(unpacks)
}

fn is_sound(stream: &Stream) -> bool {
    if !stream.filters().is_ok_and(|filters| filters.first().is_some_and(|first| *first == b"FlateDecode")) {
        return true;
    }
    // Some writers leave out the checksum at the end, and every viewer forgives them.
    let unpacked = io::copy(&mut ZlibDecoder::new(stream.content.as_slice()), &mut io::sink());
    unpacked.err().is_none_or(|error| error.kind() == io::ErrorKind::UnexpectedEof)
}

#[derive(Default)]
struct Reader {
    pages: Vec<Vec<PrintedLine>>,
    lines: Vec<PrintedLine>,
    /// Of each character in the last line.
    sizes: Vec<f64>,
    baseline: f64,
    /// Where a space was just drawn. One that takes no room is an unused soft hyphen.
    space: Option<f64>,
}

impl Reader {
    /// A line has the size of most of it, whatever its initial or its footnote mark has.
    fn close_line(&mut self) {
        self.sizes.sort_by(f64::total_cmp);
        if let Some((line, size)) = self.lines.last_mut().zip(self.sizes.get(self.sizes.len() / 2)) {
            line.size = (size * 2.0).round() / 2.0;
            line.text = line.text.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        self.sizes.clear();
    }
}

impl OutputDev for Reader {
    fn begin_page(&mut self, _: u32, _: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        self.close_line();
        self.pages.push(self.lines.drain(..).filter(|line| !line.text.is_empty()).collect());
        Ok(())
    }

    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        spacing: f64,
        font_size: f64,
        text: &str,
    ) -> Result<(), OutputError> {
        let (x, y, size) = (at.m31, -at.m32, (font_size * at.m22).abs());
        let right = x + (width * font_size + spacing) * at.m11;
        // Slanted text is a watermark, or a tab on the page's edge.
        if at.m12.abs() > at.m11.abs() * 0.1 || ![x, y, size, right].iter().all(|number| number.is_finite()) {
            return Ok(());
        }
        if text.trim().is_empty() {
            self.space = self.space.or(Some(x));
            return Ok(());
        }
        let follows_space = self.space.take().is_some_and(|start| x > start + size * 0.12);
        let goes_on =
            |line: &PrintedLine| (y - self.baseline).abs() < size.max(line.size) * 0.5 && x > line.right - size * 2.0;
        if !self.lines.last().is_some_and(goes_on) {
            self.close_line();
            self.lines.push(PrintedLine { text: String::new(), at: self.pages.len() + 1, size, left: x, right: x, y });
        }
        if let Some(line) = self.lines.last_mut() {
            line.text.extend((follows_space || x > line.right + size * 0.15).then_some(' '));
            for c in text.chars().filter(|c| !c.is_control() || c.is_whitespace()) {
                if matches!(c, 'ﬀ'..='ﬆ') { line.text.extend(c.nfkc()) } else { line.text.push(c) }
            }
            (line.right, self.baseline) = (right, y);
            self.sizes.push(size);
        }
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
