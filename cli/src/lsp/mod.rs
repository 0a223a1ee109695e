//! `darwinjit lsp`: a language server for DNA, on standard input and output. This file speaks the protocol.

mod answers;
mod document;

use std::collections::HashMap;

use darwinjit_compiler::unstable::tools::Ban;
use darwinjit_lab::Class;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{PublishDiagnosticsParams, TextDocumentPositionParams, Uri};
use serde_json::{Value, json};

use self::document::Document;
use crate::contest::rules::CLASSES;
use crate::failure::{Failure, Outcome};
use crate::flags::choice;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  darwinjit lsp --class f2")]
pub struct Args {
    /// Also warn of stores that this class of contest forbids
    #[arg(long, ignore_case = true, value_parser = choice(CLASSES))]
    class: Option<Class>,

    /// Some editors always pass this. It changes nothing
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn main(args: &Args) -> Outcome {
    let (connection, threads) = Connection::stdio();
    let mut server = Server { documents: HashMap::new(), bans: args.class.unwrap_or_default().bans() };
    let served = server.serve(&connection);
    drop(connection);
    served
        .and_then(|()| Ok(threads.join()?))
        .map_err(|error| Failure::Other(format!("the editor broke off: {error}")))
}

struct Server {
    /// By their addresses.
    documents: HashMap<String, Document>,
    bans: Vec<Ban>,
}

impl Server {
    fn serve(&mut self, connection: &Connection) -> Result<(), Box<dyn std::error::Error>> {
        connection.initialize(json!({
            // The editor sends the whole text with each change.
            "textDocumentSync": { "openClose": true, "change": 1 },
            "completionProvider": { "triggerCharacters": ["."] },
            "hoverProvider": true,
            "definitionProvider": true,
            "documentSymbolProvider": true,
            "codeActionProvider": true,
        }))?;
        for message in &connection.receiver {
            let reply = match message {
                Message::Request(request) if connection.handle_shutdown(&request)? => break,
                Message::Request(request) => Some(self.respond(request).into()),
                Message::Notification(news) => self.note(news).map(Message::from),
                Message::Response(_) => None,
            };
            reply.map_or(Ok(()), |reply| connection.sender.send(reply))?;
        }
        Ok(())
    }

    /// Gives the warnings of a document that has changed.
    fn note(&mut self, Notification { method, params }: Notification) -> Option<Notification> {
        let uri: Uri = serde_json::from_value(params["textDocument"]["uri"].clone()).ok()?;
        let text = match &*method {
            notification::DidOpenTextDocument::METHOD => Some(params["textDocument"]["text"].as_str()?),
            notification::DidChangeTextDocument::METHOD => {
                Some(params["contentChanges"].as_array()?.last()?["text"].as_str()?)
            }
            notification::DidCloseTextDocument::METHOD => None,
            _ => return None,
        };
        let document = text.map(|text| Document::new(uri.clone(), text, &self.bans));
        let diagnostics = document.as_ref().map(Document::diagnostics).unwrap_or_default();
        self.documents.remove(uri.as_str());
        self.documents.extend(document.map(|document| (uri.to_string(), document)));
        let params = PublishDiagnosticsParams { uri, diagnostics, version: None };
        Some(Notification::new(notification::PublishDiagnostics::METHOD.to_owned(), params))
    }

    fn respond(&self, Request { id, method, params }: Request) -> Response {
        let document = params["textDocument"]["uri"].as_str().and_then(|uri| self.documents.get(uri));
        let at = || {
            let position =
                serde_json::from_value::<TextDocumentPositionParams>(params.clone()).ok()?.position;
            Some((document?, document?.offset(position)))
        };
        let answer: Value = match &*method {
            request::Completion::METHOD => json!(at().map(|(document, at)| document.completions(at))),
            request::HoverRequest::METHOD => json!(at().and_then(|(document, at)| document.hover(at))),
            request::GotoDefinition::METHOD => json!(at().and_then(|(document, at)| document.definition(at))),
            request::DocumentSymbolRequest::METHOD => json!(document.map(Document::outline)),
            request::CodeActionRequest::METHOD => {
                let range = serde_json::from_value(params["range"].clone()).ok();
                json!(document.zip(range).map(|(document, range)| document.fixes(range)))
            }
            _ => {
                return Response::new_err(
                    id,
                    ErrorCode::MethodNotFound as i32,
                    format!("darwinjit does not answer {method}"),
                );
            }
        };
        Response::new_ok(id, answer)
    }
}
