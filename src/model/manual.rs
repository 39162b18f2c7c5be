//! A person as the go-between: they copy the prompt into any chat, and paste its reply.

use std::io::{self, BufRead, Write};
use std::sync::{Mutex, PoisonError};

use super::draft::Draft;
use super::{Error, Message, Request, Role};
use crate::text::{defused, printable};

/// What the person's chat holds.
#[derive(Default)]
struct Chat {
    system: String,
    messages: Vec<Message>,
}

impl Chat {
    /// The messages that follow on from this chat, if the request does.
    fn news<'a>(&self, request: &'a Request) -> Option<&'a [Message]> {
        let (old, new) = request.messages.split_at_checked(self.messages.len())?;
        let follows = self.system == request.system && old == self.messages;
        (follows && !old.is_empty() && !new.is_empty()).then_some(new)
    }

    fn prompt(&self, request: &Request) -> String {
        let news = self.news(request);
        let (chat, system) =
            if news.is_some() { ("the same chat", "") } else { ("a new chat", request.system.as_str()) };
        let messages = news.unwrap_or(&request.messages);
        let needs_labels = messages.iter().any(|message| message.role == Role::Assistant);
        let labelled = |message: &Message| match message.role {
            _ if !needs_labels => message.text.clone(),
            Role::User => format!("[User]\n{}", message.text),
            Role::Assistant => format!("[You]\n{}", message.text),
        };
        let schema = request.schema.as_ref().map(|schema| format!("Answer with JSON that fits this schema: {schema}"));
        let parts: Vec<String> =
            [system.to_owned()].into_iter().chain(messages.iter().map(labelled)).chain(schema).collect();
        format!(
            "----- Copy this into {chat} -----\n{}\n----- Paste the reply, then a line with only a full stop (.) -----\n",
            printable(parts.join("\n\n").trim())
        )
    }
}

#[derive(Default)]
pub(super) struct Manual(Mutex<Chat>);

impl Manual {
    pub fn ask(&self, request: &Request, draft: &mut Draft) -> Result<(), Error> {
        // Held throughout, since a person answers one prompt at a time.
        let mut chat = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let pasted = io::stderr()
            .write_all(defused(&chat.prompt(request)).as_bytes())
            .and_then(|()| read_reply(io::stdin().lock()))
            .map_err(|error| Error::new(format!("the reply cannot be read: {error}")))?;
        draft.write(&pasted)?;
        let reply = draft.close();
        if reply.is_empty() {
            return Err(Error::new("no reply was pasted"));
        }
        let messages = request.messages.iter().cloned().chain([Message::assistant(reply)]).collect();
        *chat = Chat { system: request.system.clone(), messages };
        Ok(())
    }
}

/// Takes nothing past the closing line, since the player's next words may follow it.
fn read_reply(input: impl BufRead) -> io::Result<String> {
    let mut reply = String::new();
    for line in input.split(b'\n') {
        match String::from_utf8_lossy(&line?).trim_end() {
            "." => break,
            line => reply.extend([line, "\n"]),
        }
    }
    Ok(reply)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Sampling;

    #[test]
    fn shows_only_what_is_new_while_the_prefix_holds() {
        let messages = vec![Message::user("I knock."), Message::assistant("It opens.")];
        let chat = Chat { system: "Rules.".to_owned(), messages: messages.clone() };
        let messages = [messages, vec![Message::user("I enter.")]].concat();
        let mut request = Request {
            passing: 0,
            system: chat.system.clone(),
            messages,
            max_tokens: 9,
            schema: None,
            sampling: Sampling::default(),
        };
        assert!(chat.prompt(&request).contains("the same chat -----\nI enter.\n-----"));
        request.messages[1].text = "It stays shut.".to_owned();
        assert!(
            chat.prompt(&request).contains("a new chat -----\nRules.\n\n[User]\nI knock.\n\n[You]\nIt stays shut.")
        );
    }

    #[test]
    fn leaves_what_follows_the_reply_unread() {
        let mut input: &[u8] = b"Rain.\r\n\r\n...\r\n.\r\nI wait.\n";
        assert_eq!(read_reply(&mut input).unwrap(), "Rain.\n\n...\n");
        assert_eq!(input, b"I wait.\n");
    }
}
