//! Canonkeep keeps a language model true to a campaign that lives in a folder of markdown.
//!
//! `docs/architecture.md` shows how the modules depend on one another.

mod answer;
mod brief;
mod campaign;
mod check;
mod cli;
mod context;
mod continuity;
mod exchange;
mod judge;
mod model;
mod play;
mod reading;
mod regression;
mod scene;
mod serve;
mod story;
mod syntax;
#[cfg(test)]
mod testing;
mod text;
mod update;
mod vault;

// Reading a vault is mostly small allocations, on several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
