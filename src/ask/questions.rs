//! Many questions about one state, each a subject of its own. They are cached one by one, so that
//! editing one rule does not ask the others again.

use std::rc::Rc;

use anyhow::Result;

use super::{Asker, Batching, Inquiry, Subject};
use crate::jev::{Given, Question, Reply, Request, Size};
use crate::privacy::{Redacted, RedactedJson};

pub struct Posed {
    key: String,
    state: Rc<RedactedJson>,
    question: (Redacted, Question),
}

impl Subject for Posed {
    type Answer = Given;

    fn key(&self) -> &str {
        &self.key
    }

    fn size(&self) -> Size {
        Size::tokens(self.question.1.estimated_tokens())
    }

    fn can_share_with(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.state, &other.state)
    }

    fn request(group: &[Self]) -> Request {
        Request {
            state: RedactedJson::clone(&group[0].state),
            questions: group.iter().map(|it| it.question.clone()).collect(),
        }
    }

    fn read(reply: &Reply, group: &[Self], position: usize) -> Option<Given> {
        let answer = reply.answers.get(group[position].question.0.as_str())?;
        let (model, answer) = (reply.model.clone(), answer.clone());
        Some(Given { model, answer })
    }
}

impl Asker<'_> {
    /// Prepares the questions of `requests`, each of which may hold more than fit in one.
    pub fn pose(
        &self,
        requests: Vec<Request>,
        version: u32,
        batching: Batching,
    ) -> Result<Inquiry<Posed>> {
        let mut subjects = Vec::new();
        for Request { state, questions } in requests {
            let (about, state) = (self.key(&state), Rc::new(state));
            subjects.extend(questions.into_iter().map(|question| Posed {
                key: self.key(&(version, &about, &question.0, question.1.body())),
                state: Rc::clone(&state),
                question,
            }));
        }
        self.prepare(subjects, batching)
    }

    /// Has `inquiry` go out with the next requests that are sent, so that its answers are in the
    /// cache by the time its lane asks. `None` takes back what has not gone out.
    pub fn send_along(&mut self, lane: &'static str, inquiry: Option<Inquiry<Posed>>) {
        self.along = inquiry.map(|inquiry| (lane, inquiry));
    }
}
