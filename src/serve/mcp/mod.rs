//! The Model Context Protocol on standard input and output. Each tool answers with its command's JSON.

mod arguments;
mod catalogue;
mod fit;
mod read;
mod write;

use std::io;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams, GetPromptResponse,
    GetPromptResult, Implementation, ListPromptsResult, ListToolsResult, PaginatedRequestParams, PromptMessage, Role,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, from_value};
use tokio::sync::Mutex;

use super::vault::Vault;
use crate::answer::Versioned;
use crate::campaign::{Audience, Campaign};
use crate::context::Prompts;
use crate::text::clip;
use crate::update::EntryId;
use crate::vault::yaml;
use catalogue::Catalogue;

/// What the person who started the server allows. No request can widen it.
#[derive(Debug, Clone, Copy)]
pub struct Access {
    pub audience: Audience,
    pub can_write: bool,
}

/// Serves one client, until it closes standard input.
pub fn serve(vault: Vault, access: Access) -> Result<()> {
    let session = Session { vault, audience: access.audience, changes: Vec::new() };
    let server = Server { catalogue: Catalogue::new(access)?, session: Arc::new(Mutex::new(session)) };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(ServerInitializeError::TransportError { error, .. }) => match error.error.downcast_ref::<io::Error>() {
                Some(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                _ => bail!("the output cannot be written: {}", error.error),
            },
            Err(error) => Err(error).context("the client did not open an MCP session"),
        }
    });
    // A read of standard input cannot be cancelled, so it is not waited for. The journal settles a change cut short.
    runtime.shutdown_background();
    served
}

struct Session {
    vault: Vault,
    audience: Audience,
    /// The number and summary of each change that this client has made and not taken back, oldest first.
    changes: Vec<(EntryId, String)>,
}

impl Session {
    fn campaign(&self) -> Result<Arc<Campaign>> {
        Ok(self.vault.campaign(self.audience)?)
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let answer = match tool {
            "canon_context" => self.context(&from_value(arguments)?),
            "canon_check" => self.check(&from_value(arguments)?),
            "canon_story" => self.story(&from_value(arguments)?),
            "canon_brief" => self.brief(&from_value(arguments)?),
            "canon_doctor" => self.doctor(&from_value(arguments)?),
            "canon_show" => self.show(&from_value(arguments)?),
            "canon_search" => self.search(&from_value(arguments)?),
            "canon_list" => self.list(&from_value(arguments)?),
            "canon_roll" => read::roll(&from_value(arguments)?),
            "canon_go" => self.go(&from_value(arguments)?),
            "canon_log" => self.log(from_value(arguments)?),
            "canon_accept" => self.accept(&from_value(arguments)?),
            "canon_reveal" => self.reveal(&from_value(arguments)?),
            "canon_undo" => self.undo(&from_value(arguments)?),
            _ => bail!("there is no tool called `{tool}`"),
        };
        Ok(fit::fit(serde_json::to_value(Versioned::new(answer?))?))
    }

    fn narrator(&self) -> Result<String> {
        Ok(Prompts::load(self.vault.root())?.narrator(self.campaign()?.as_ref())?)
    }
}

struct Server {
    catalogue: Catalogue,
    /// The lock is fair, so a call sent after a change sees it.
    session: Arc<Mutex<Session>>,
}

impl Server {
    /// Does the work on another thread, so that a ping is answered while a large vault is read.
    async fn in_session<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Session) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut session = Arc::clone(&self.session).lock_owned().await;
        // A panic's message may quote a note, so it is left to standard error.
        tokio::task::spawn_blocking(move || work(&mut session)).await.ok().context("canon failed; its log says why")?
    }
}

/// An error for a model, which has a tool where a person has a command.
fn told(error: &anyhow::Error) -> String {
    const LONGEST: usize = 1500;
    clip(&format!("{error:#}").replace("`canon list`", "`canon_list`"), LONGEST)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_prompts().build())
            .with_server_info(Implementation::new("canonkeep", env!("CARGO_PKG_VERSION")).with_title("Canonkeep"))
            .with_instructions(&self.catalogue.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.catalogue.tools.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.catalogue.tool(&request.name).map_err(|error| ErrorData::invalid_params(told(&error), None))?;
        let answer = match arguments::checked(&tool.input_schema, request.arguments.unwrap_or_default()) {
            Ok(arguments) => self.in_session(move |session| session.call(&request.name, arguments)).await,
            Err(error) => Err(error),
        };
        let refusal = |error| CallToolResult::error(vec![ContentBlock::text(told(&error))]);
        Ok(answer.map_or_else(refusal, CallToolResult::structured).into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(vec![self.catalogue.prompt.clone()]))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let Catalogue { prompt, instructions, opening, .. } = &self.catalogue;
        if request.name != prompt.name {
            return Err(ErrorData::invalid_params(yaml::unknown("prompt", &request.name, &[&prompt.name]), None));
        }
        let narrator = self.in_session(|session| session.narrator()).await;
        let narrator = narrator.map_err(|error| ErrorData::internal_error(told(&error), None))?;
        // Some clients never show a model the server's instructions.
        let text = format!("{narrator}\n\n## Tools\n\n{instructions}\n\n{opening}");
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }
}
