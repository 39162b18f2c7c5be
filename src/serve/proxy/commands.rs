//! `/context` and `/check`: the commands of those names, for bots.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde_json::Value;

use super::fields::Fields;
use super::{Failure, Proxy};
use crate::answer::{self, Located, Versioned};
use crate::campaign::Audience;
use crate::check::Checker;
use crate::context::{Block, Budget, Level, Prompts};
use crate::story::Turn;

type Answer = Result<Json<Versioned<Value>>, Failure>;

pub async fn context(State(proxy): State<Arc<Proxy>>, fields: Fields) -> Answer {
    respond(proxy, fields, |proxy, turn, fields| {
        let level = if fields.flag("light")? { Level::Light } else { Level::Full };
        let prompts = Prompts::load(proxy.vault.root())?;
        let block = Block::build(turn, level, Budget::new(fields.take("budget")?, turn.campaign), &prompts)?;
        Ok(if fields.flag("prompt")? {
            answer::context_as_prompt(turn, &block, &prompts)?
        } else {
            answer::context(turn, &block)
        })
    })
    .await
}

pub async fn check(State(proxy): State<Arc<Proxy>>, fields: Fields) -> Answer {
    respond(proxy, fields, |_, turn, fields| {
        let reply: String = fields.require("reply")?;
        let findings = Checker::new(&turn.campaign.settings)?.check(turn, &reply);
        Ok(answer::check(findings.iter().map(|finding| Located { file: "-", finding })))
    })
    .await
}

async fn respond(
    proxy: Arc<Proxy>,
    mut fields: Fields,
    command: fn(&Proxy, &Turn, &mut Fields) -> Result<Value, Failure>,
) -> Answer {
    if fields.flag("secrets")? {
        return Err(Failure::unsupported("secrets", "no route shows them; run the command with --secrets"));
    }
    let work = move || {
        let message: String = fields.take("message")?.unwrap_or_default();
        let campaign = proxy.vault.campaign(Audience::Narrator)?;
        let opening = proxy.opening(&campaign, &fields.overrides()?)?;
        let session = proxy.vault.conversation(fields.take::<Value>("session")?.as_ref());
        let mut session = session.map_err(|error| Failure::invalid("session", format!("cannot be used: {error:#}")))?;
        command(&proxy, &proxy.vault.story(&campaign, &opening, &mut session)?.begin(&message), &mut fields)
    };
    let value = tokio::task::spawn_blocking(work).await.map_err(|_| Failure::lost())??;
    Ok(Json(Versioned::new(value)))
}
