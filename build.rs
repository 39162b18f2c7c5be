//! `include_dir!` cannot tell Cargo which files it embeds.

fn main() {
    for folder in ["vault-template", "regression", "skeleton"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
