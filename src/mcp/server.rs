//! The protocol side: MCP over standard input and output.

use std::path::PathBuf;

use anyhow::Context;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::runtime::Builder;
use tracing::subscriber::{self, NoSubscriber};

use super::Call;
use super::tools::Tool;
use crate::settings::Settings;

const INSTRUCTIONS: &str = "Jev reads text and answers with probabilities, fast and for very \
    little. Rank a glob with jev_rank before reading files, and check a draft against its source \
    with jev_verify. Pass paths, not text.";

/// Serves the project at `root` until the host closes standard input. With none, each call fails.
pub fn serve(root: Option<PathBuf>) -> anyhow::Result<()> {
    // The SDK logs ordinary traffic on this thread, which may quote a call's arguments.
    let _silence = subscriber::set_default(NoSubscriber::new());
    let server = Server { root };
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            // Hosts start a server just to probe it.
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error).context("the client did not open an MCP session"),
        }
    });
    // Dropping the runtime would wait on its read of standard input.
    runtime.shutdown_background();
    outcome
}

struct Server {
    root: Option<PathBuf>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("jev-lens", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = Tool::ALL.map(Tool::definition);
        Ok(ListToolsResult::with_all_items(tools.into()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = Tool::ALL.into_iter().find(|t| t.name() == request.name) else {
            let names = Tool::ALL.map(Tool::name).join(", ");
            let message = format!("no such tool; the tools are {names}");
            return Err(ErrorData::invalid_params(message, None));
        };
        let root = self.root.clone();
        // Reading and redacting a thousand files must not hold up pings and other calls.
        let outcome = tokio::task::spawn_blocking(move || {
            let root = root
                .context("jev-lens does not support this agent, which does not name its project")?;
            let (settings, is_cancelled) = (Settings::load(), || context.ct.is_cancelled());
            let mut call = Call::new(&settings, &root)?;
            call.asker.is_cancelled = &is_cancelled;
            tool.call(&request.arguments.unwrap_or_default(), &mut call)
        });
        // Hosts show the model a failed result, but may keep a protocol error from it.
        let result = match outcome.await.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(output) => CallToolResult::structured(output),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
        };
        Ok(result.into())
    }
}
