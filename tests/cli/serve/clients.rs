//! Many clients at once, and clients that wait or leave.

use std::io::Write;
use std::net::TcpStream;
use std::sync::Barrier;

use super::*;

/// Sends a request on a connection that the test can close at any point.
fn connect(proxy: &Proxy, is_streamed: bool) -> TcpStream {
    let body = chat(&["I sit."], json!({ "stream": is_streamed })).to_string();
    let mut stream = TcpStream::connect(proxy.url.trim_start_matches("http://")).unwrap();
    write!(stream, "POST {CHAT} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
    stream
}

#[test]
fn fifty_clients_at_once_get_their_own_answers() {
    const CLIENTS: usize = 50;
    let places = [("The Docks", "Tobiah"), ("The Gilded Quill", "Elara"), ("The Lantern Market", "Pim")];
    let (all_have_asked, coins) = (Barrier::new(CLIENTS), regex::Regex::new(r"I count (\d+) coins").unwrap());
    let server = Server::new(Wire::OpenAi).answers(move |request| {
        all_have_asked.wait();
        let number: usize = coins.captures(&request.prompt()).unwrap()[1].parse().unwrap();
        let (host, is_grounded) = (places[number % 3].1, request.body["seed"] == number);
        assert!(is_grounded && request.prompt().contains(host));
        Response::ok(Wire::OpenAi.text(&format!("{host} takes {number} coins.")) + &Wire::OpenAi.end())
    });
    let vault = template();
    let proxy = Proxy::start(&vault, &server.args(&[]));
    let client = |number: usize| {
        let (there, host) = places[number % 3];
        let lines = [&format!("I go to {there}."), "assistant: Rain falls.", &format!("I count {number} coins.")];
        let is_streamed = number.is_multiple_of(2);
        let body = chat(&lines, json!({ "seed": number, "stream": is_streamed }));
        let (reply, last) = if is_streamed {
            let stream = Stream::read(proxy.post(CHAT, &body));
            (stream.text(), stream.closing().clone())
        } else {
            let whole = proxy.ok(CHAT, &body);
            (content(&whole).to_owned(), whole)
        };
        assert_eq!((reply, place(&last)), (format!("{host} takes {number} coins."), there));
    };
    std::thread::scope(|scope| (0..CLIENTS).for_each(|number| _ = scope.spawn(move || client(number))));
    assert_eq!(server.requests().len(), CLIENTS);
}

#[test]
fn a_client_that_leaves_cancels_its_call() {
    let writing = Response::ok("").then(Then::Repeat("data: {\"choices\":[{\"delta\":{\"content\":\"Rain. \"}}]}\n\n"));
    let stalled = Response::ok(Wire::OpenAi.text("Rain")).then(Then::Stall);
    let busy = Response::status(503, "loading").header("retry-after", "110");
    each([("retry", true), ("retry", false), ("warn", true)], |(guard, is_streamed)| {
        for response in [&writing, &stalled, &Response::silence(), &busy] {
            let (vault, server) = (village(), rain().sends(response.clone()));
            let proxy = Proxy::start(&vault, &server.args(&["--guard", guard]));
            let connection = connect(&proxy, is_streamed);
            wait_until(|| server.requests().len() == 1);
            drop(connection);
            wait_until(|| server.ended() == 1 && proxy.log().contains("cancelled"));
            assert_eq!(content(&proxy.say(&["I sit."])), "Rain falls.");
            assert_eq!(server.requests().len(), 2, "the cancelled call is not made again");
        }
    });
}

#[test]
fn a_held_reply_keeps_its_stream_alive_and_can_be_left_in_a_second_draft() {
    let stalled = Response::ok(Wire::OpenAi.text("Rain falls.")).then(Then::Stall);
    let (vault, server) = (template(), narrator(&[DEAD]).sends(stalled));
    let proxy = Proxy::start(&vault, &server.args(&[]));
    let response = proxy.post(CHAT, &chat(&["I sit."], json!({ "stream": true }))).send().unwrap();
    let mut lines = BufReader::new(response).lines().map(Result::unwrap).filter(|line| !line.is_empty());
    assert_has(&lines.next().unwrap(), &["\"role\":\"assistant\""]);
    assert!(lines.next().unwrap().starts_with(':'));
    wait_until(|| server.requests().len() == 2);
    drop(lines);
    wait_until(|| server.ended() == 2);
}

#[test]
fn a_model_that_stays_silent_is_a_timeout() {
    let (vault, server) = (village(), Server::new(Wire::OpenAi).sends(Response::silence()));
    let proxy = Proxy::start(&vault, &server.args(&["--timeout", "1"]));
    refused(proxy.post(CHAT, &chat(&["I sit."], json!({}))), 504, &["--timeout"]);
}

#[cfg(unix)]
#[test]
fn a_client_that_leaves_ends_its_program() {
    let vault = village();
    let proxy = Proxy::start(&vault, &["--model", "cmd:sh -c 'touch ../started; exec sleep 300'"]);
    let connection = connect(&proxy, false);
    wait_until(|| vault.path("../started").exists());
    drop(connection);
    // This is logged once the program has been waited for.
    wait_until(|| proxy.log().contains("cancelled"));
}
