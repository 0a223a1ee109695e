//! `darwinjit lsp`, as an editor talks to it. `tests/editor.lua` does the same from Neovim.

use std::io::BufReader;
use std::process::{Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

const TEXT: &str = "def range 40 ' 🦠\r\n' Feed.\r\ncond *.eye5 .range > start ' é\r\n🦠 drop .shoot -1 store stop\r\nstart *.";

#[test]
fn an_editor_gets_warnings_fixes_meanings_and_an_outline() {
    let mut server = Command::new(env!("CARGO_BIN_EXE_darwinjit"))
        .arg("lsp")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut send = |method: &str, params: Value| {
        let is_news = method.contains("/did") || ["initialized", "exit"].contains(&method);
        let message: Message = if is_news {
            Notification::new(method.into(), params).into()
        } else {
            Request::new(1.into(), method.into(), params).into()
        };
        message.write(&mut input).unwrap();
        if is_news && !method.contains("/did") {
            Value::Null
        } else {
            json!(Message::read(&mut output).unwrap())
        }
    };
    let document = json!({"uri": "file:///bots/my%20bot.txt", "text": TEXT});
    let place = |line: u32, character: u32| json!({"line": line, "character": character});
    let at = |line, character| json!({"textDocument": document, "position": place(line, character)});

    assert_eq!(
        send("initialize", json!({"capabilities": {}}))["result"]["capabilities"]["hoverProvider"],
        true
    );
    send("initialized", json!({}));
    let warnings =
        send("textDocument/didOpen", json!({"textDocument": document}))["params"]["diagnostics"].clone();
    let swapped = json!({"start": place(3, 8), "end": place(3, 17)});
    assert_eq!([&warnings[1]["code"], &warnings[1]["range"]], [&json!("swapped-operands"), &swapped]);
    let fixes = send("textDocument/codeAction", json!({"textDocument": document, "range": swapped}));
    assert_eq!(
        fixes["result"][0]["edit"]["changes"]["file:///bots/my%20bot.txt"],
        json!([{"range": swapped, "newText": "-1 .shoot"}])
    );

    for (line, character, words) in
        [(2, 8, "cell 505"), (2, 14, "defined as 40"), (2, 19, "greater"), (3, 20, "puts the value")]
    {
        let hover = send("textDocument/hover", at(line, character));
        assert!(hover["result"]["contents"]["value"].as_str().unwrap().contains(words), "{hover}");
    }
    assert_eq!(send("textDocument/definition", at(2, 14))["result"]["range"]["start"], place(0, 0));
    let names = send("textDocument/completion", at(4, 8));
    assert_eq!([&names["result"][0]["label"], &names["result"][1]["label"]], ["range", "up"]);
    let outline = send("textDocument/documentSymbol", at(0, 0));
    assert_eq!(
        [0, 1, 2].map(|index| outline["result"][index]["name"].clone()),
        [".range", "gene 1: Feed.", "gene 2"]
    );
    for (line, character) in (0..7).flat_map(|line| (0..40).map(move |character| (line, character))) {
        for method in ["hover", "definition"] {
            assert_eq!(send(&format!("textDocument/{method}"), at(line, character))["error"], Value::Null);
        }
    }
    assert_eq!(send("textDocument/rename", at(0, 0))["error"]["code"], -32601);

    let changed = send(
        "textDocument/didChange",
        json!({"textDocument": document, "contentChanges": [{"text": "start 99999"}]}),
    );
    assert_eq!(changed["params"]["diagnostics"][0]["severity"], 1);
    send("shutdown", Value::Null);
    send("exit", Value::Null);
    assert!(server.wait().unwrap().success());
}
