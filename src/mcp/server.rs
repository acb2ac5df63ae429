//! The protocol side: MCP over standard input and output.

use std::sync::Arc;

use anyhow::Context;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::runtime::{Builder, Handle};

use super::Config;
use super::tools::Tool;

const INSTRUCTIONS: &str = "Jev reads text and answers with probabilities, fast and for very \
    little. Rank a glob with jev_rank before reading files, and check a draft against its source \
    with jev_verify. Pass paths, not text.";

/// Serves until the host closes standard input.
///
/// `configure` runs for each call, so a new key or setting needs no restart. Its error becomes
/// that call's answer.
pub fn serve(
    configure: impl Fn() -> anyhow::Result<Config> + Send + Sync + 'static,
) -> anyhow::Result<()> {
    let server = Server {
        configure: Arc::new(configure),
    };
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
    configure: Arc<dyn Fn() -> anyhow::Result<Config> + Send + Sync>,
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
        let configure = Arc::clone(&self.configure);
        let call = async move || {
            let arguments = request.arguments.unwrap_or_default();
            tool.call(arguments, configure()?).await
        };
        // Reading and redacting a thousand files must not hold up pings and other calls.
        let outcome = tokio::task::spawn_blocking(move || {
            let outcome = Handle::current().block_on(context.ct.run_until_cancelled(call()));
            outcome.context("the call was cancelled")?
        });
        // Hosts show the model a failed result, but may keep a protocol error from it.
        let result = match outcome.await.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(output) => CallToolResult::structured(output),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
        };
        Ok(result.into())
    }
}
