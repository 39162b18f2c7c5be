//! The system's clipboard.

#[cfg(windows)]
pub use windows::{copy, paste};

#[cfg(not(windows))]
pub use programs::{copy, paste};

#[cfg(windows)]
mod windows {
    use anyhow::{Result, anyhow};

    pub fn copy(text: &str) -> Result<()> {
        clipboard_win::set_clipboard_string(text).map_err(|error| anyhow!("the clipboard cannot be written: {error}"))
    }

    pub fn paste() -> Result<String> {
        clipboard_win::get_clipboard_string().map_err(|error| anyhow!("the clipboard holds no text: {error}"))
    }
}

/// On Linux a copy lasts only as long as the program that made it, so the desktop's own programs make it.
#[cfg(not(windows))]
mod programs {
    use std::io::{ErrorKind, Write};
    use std::process::{Child, Command, Stdio};

    use anyhow::{Context, Result, bail, ensure};

    /// The variable that says that it can work, and the commands that copy and paste.
    const PROGRAMS: &[(&str, [&str; 2])] = if cfg!(target_os = "macos") {
        &[("HOME", ["pbcopy", "pbpaste"])]
    } else {
        &[
            ("WAYLAND_DISPLAY", ["wl-copy", "wl-paste --no-newline --type text"]),
            ("DISPLAY", ["xclip -selection clipboard", "xclip -selection clipboard -out"]),
            ("DISPLAY", ["xsel --clipboard --input", "xsel --clipboard --output"]),
        ]
    };

    fn start(is_paste: bool) -> Result<Child> {
        let usable: Vec<_> =
            PROGRAMS.iter().filter(|(sign, _)| std::env::var_os(sign).is_some_and(|it| !it.is_empty())).collect();
        ensure!(!usable.is_empty(), "there is no clipboard here, as there is no desktop; use a pipe or a file");
        for (_, commands) in usable {
            let mut words = commands[usize::from(is_paste)].split(' ');
            let mut command = Command::new(words.next().unwrap_or_default());
            let (input, output) =
                if is_paste { (Stdio::null(), Stdio::piped()) } else { (Stdio::piped(), Stdio::null()) };
            // Without a UTF-8 locale, macOS's programs mangle accents.
            command.args(words).env("LC_CTYPE", "UTF-8").stdin(input).stdout(output).stderr(Stdio::null());
            match command.spawn() {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                started => return started.context("the clipboard cannot be reached"),
            }
        }
        bail!("there is no program for the clipboard; install wl-clipboard or xclip, or use a pipe or a file")
    }

    pub fn copy(text: &str) -> Result<()> {
        let mut program = start(false)?;
        let written = program.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
        ensure!(
            program.wait()?.success() && matches!(written, Some(Ok(()))),
            "the clipboard did not take the text; is the desktop running?"
        );
        Ok(())
    }

    pub fn paste() -> Result<String> {
        let mut program = start(true)?;
        let text =
            program.stdout.take().map(crate::vault::read_stream).transpose().context("the clipboard cannot be read")?;
        ensure!(program.wait()?.success(), "the clipboard holds no text, or the desktop is not running");
        Ok(text.map(|it| it.text).unwrap_or_default())
    }
}
