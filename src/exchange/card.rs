//! Gets the JSON of a character card or lorebook out of its file, which is text or a picture.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use encoding_rs::UTF_8;
use serde_json::Value;

use crate::vault::{self, Decoded};

pub const PNG_SIGNATURE: &[u8] = b"\x89PNG";
const LARGEST_PICTURE: usize = 64 << 20;
/// The keywords of a card's text chunks. The first that is there counts.
const KEYWORDS: [&str; 2] = ["ccv3", "chara"];

/// Whether a file's first bytes are those of a JSON object, in any encoding that is read.
pub fn opens_as_json(head: &[u8]) -> bool {
    let (text, ..) = UTF_8.decode(head);
    text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']))
}

pub(super) fn json(file: &Path) -> Result<Value> {
    parse(&vault::read(file)?)
}

fn parse(file: &Decoded) -> Result<Value> {
    ensure!(!file.is_damaged, "it is damaged, or is neither UTF-8 nor UTF-16 with a byte-order mark; export it again");
    serde_json::from_str(&file.text)
        .map_err(|error| anyhow!("its JSON is damaged: {error}; mend it, or export it again"))
}

pub(super) fn json_in_picture(file: &Path) -> Result<Value> {
    ensure!(
        file.metadata()?.len() <= LARGEST_PICTURE as u64,
        "it is over the limit of 64 MiB; export the card as JSON"
    );
    let text = card_text(File::open(file)?)
        .map_err(|error| {
            anyhow!("the PNG is damaged ({}); export the card again", error.to_string().trim_end_matches('.'))
        })?
        .context("the picture holds no character card; editors and chat sites strip it, so get the original file")?;
    let bytes = STANDARD_PAD_INDIFFERENT
        .decode(text.split_whitespace().collect::<String>())
        .map_err(|_| anyhow!("the card in the picture is damaged: it is not base64; export it again"))?;
    parse(&vault::read_stream(bytes.as_slice())?)
}

/// Whether a picture has a chunk that opens as a card's does, even one too damaged to import.
pub(super) fn is_card(file: &Path) -> bool {
    let opens_chunk = |bytes: &[u8], keyword: &str| {
        let is_it =
            |chunk: &[u8]| chunk.get(..keyword.len()).is_some_and(|it| it.eq_ignore_ascii_case(keyword.as_bytes()));
        let mut starts = ["tEXt", "zTXt", "iTXt"].into_iter().flat_map(|kind| memchr::memmem::find_iter(bytes, kind));
        starts.any(|at| bytes.get(at + 4..).is_some_and(is_it))
    };
    std::fs::read(file).is_ok_and(|bytes| KEYWORDS.iter().any(|keyword| opens_chunk(&bytes, keyword)))
}

fn card_text(file: File) -> Result<Option<String>, png::DecodingError> {
    // Otherwise a chunk that fails its checksum is skipped, and a damaged card looks like none.
    let mut options = png::DecodeOptions::default();
    options.set_skip_ancillary_crc_failures(false);
    options.set_ignore_iccp_chunk(true);
    let mut decoder = png::Decoder::new_with_options(BufReader::new(file), options);
    decoder.set_limits(png::Limits { bytes: 4 * LARGEST_PICTURE });
    let mut reader = decoder.read_info()?;
    // SillyTavern puts the card after the image data.
    reader.finish()?;
    let info = reader.info();
    for keyword in KEYWORDS {
        let is_it = |name: &str| name.eq_ignore_ascii_case(keyword);
        if let Some(chunk) = info.uncompressed_latin1_text.iter().find(|chunk| is_it(&chunk.keyword)) {
            return Ok(Some(chunk.text.clone()));
        } else if let Some(mut chunk) = info.compressed_latin1_text.iter().find(|chunk| is_it(&chunk.keyword)).cloned()
        {
            return chunk.decompress_text_with_limit(LARGEST_PICTURE).and_then(|()| chunk.get_text()).map(Some);
        } else if let Some(mut chunk) = info.utf8_text.iter().find(|chunk| is_it(&chunk.keyword)).cloned() {
            return chunk.decompress_text_with_limit(LARGEST_PICTURE).and_then(|()| chunk.get_text()).map(Some);
        }
    }
    Ok(None)
}
