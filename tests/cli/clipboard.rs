//! `context --copy` and `check --paste`, with a file for a clipboard.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

fn run(vault: &Vault, display: &str, args: &[&str]) -> Run {
    let mut command = vault.command(args);
    command.env_remove("WAYLAND_DISPLAY").env("DISPLAY", display).env("PATH", vault.path("../bin"));
    Run::of(command, "")
}

#[test]
fn a_block_goes_out_and_a_reply_comes_in() {
    let script = "#!/bin/sh\ncase \"$*\" in *-out) /bin/cat ../board;; *) /bin/cat >../board;; esac\n";
    let vault = village().with("../bin/xclip", script);
    fs::set_permissions(vault.path("../bin/xclip"), fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(run(&vault, ":9", &["context", "--copy"]).exits(0).stdout, "");
    assert_eq!(vault.read("../board"), vault.block(&[]));
    vault.write("../board", "You think of Zaphíra.");
    assert_has(&run(&vault, ":9", &["check", "--paste"]).exits(1).stdout, &["no note mentions Zaphíra"]);
}

#[test]
fn with_no_clipboard_it_says_why() {
    each([["context", "--copy"], ["check", "--paste"]], |args| {
        run(&village(), "", &args).refuses(&["no clipboard", "pipe"]);
        run(&village(), ":9", &args).refuses(&["install", "xclip"]);
    });
}
