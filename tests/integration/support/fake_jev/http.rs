//! Just enough HTTP/1.1 to answer well, and to answer badly on purpose.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

pub struct Request {
    pub method: String,
    pub path: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

impl Request {
    /// `None` once the client has hung up.
    pub fn read(reader: &mut impl BufRead) -> Option<Self> {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            if reader.read_until(b'\n', &mut head).ok()? == 0 {
                return None;
            }
        }
        let mut fields = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut fields);
        parsed.parse(&head).ok()?;
        let headers: BTreeMap<String, String> = parsed
            .headers
            .iter()
            .map(|h| {
                (
                    h.name.to_lowercase(),
                    String::from_utf8_lossy(h.value).into(),
                )
            })
            .collect();
        let length = headers.get("content-length").map_or(Ok(0), |n| n.parse());
        let mut body = vec![0; length.ok()?];
        reader.read_exact(&mut body).ok()?;
        Some(Self {
            method: parsed.method?.to_owned(),
            path: parsed.path?.to_owned(),
            headers,
            body,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Delivery {
    Whole,
    /// Half the body, then silence until the client gives up.
    Stalled,
    /// Half the body, then the connection closes.
    Cut,
}

pub struct Response {
    pub status: u16,
    pub body: String,
    headers: String,
    delivery: Delivery,
}

impl Response {
    pub fn new(status: u16, content_type: &str, body: impl ToString) -> Self {
        Self {
            status,
            body: body.to_string(),
            headers: format!("content-type: {content_type}\r\n"),
            delivery: Delivery::Whole,
        }
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::new(status, "application/json", body)
    }

    /// TypeSafe's usual error body.
    pub fn error(status: u16, error_type: &str, message: &str) -> Self {
        let detail = json!({ "error_type": error_type, "message": message });
        Self::json(status, &json!({ "detail": detail }))
    }

    pub fn header(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn delivered(self, delivery: Delivery) -> Self {
        Self { delivery, ..self }
    }

    /// Returns whether the connection can carry another request.
    pub fn send(self, mut connection: &TcpStream) -> bool {
        let (status, headers, length) = (self.status, self.headers, self.body.len());
        let head = format!("HTTP/1.1 {status} Fake\r\n{headers}content-length: {length}\r\n\r\n");
        let whole = self.delivery == Delivery::Whole;
        let body = &self.body.as_bytes()[..if whole { length } else { length / 2 }];
        let written = connection.write_all(&[head.as_bytes(), body].concat());
        if self.delivery == Delivery::Stalled {
            let _ = io::copy(&mut connection, &mut io::sink());
        }
        whole && written.is_ok()
    }
}
