//! The words of comments and code, in a form in which they can be compared.

const FILLER: &str = "a an the to of for in on at by with from and or is are was be been it its this that \
    these those we our if as has have all any new";

/// Verbs with which a comment announces what the next statement does.
const ACTIONS: &str = "accept access act add adjust advance aggregate allocate analyze append apply arrange assemble assert assign attach \
    attempt bind build calculate call cancel capture change check checkout clean cleanup clear click clone close collect combine \
    commit compare compile complete compute configure confirm connect construct convert copy count create declare decode \
    decrement decrypt define delete deserialize detect determine disable dispatch display do download draw emit enable encode \
    encrypt ensure enter execute expand export extract fetch fill filter finalize find finish focus format gather generate get \
    group handle hide import include increase increment init initialize insert install instantiate invoke iterate join list listen load log look \
    loop make map mark merge mock modify move multiply navigate normalize notify open output parse pass perform pick populate \
    prepare print process publish push put query read record refresh register reload remove rename render replace reset resolve \
    restore retrieve return run save scan search select send serialize set setup show sort spawn split start stop store strip \
    submit subscribe sum switch sync take test toggle track transform trigger try update upload validate verify wait walk wrap write";

/// Lower-case words, with names split at their humps and underscores.
pub(super) fn split(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for c in text.chars() {
        if c.is_alphabetic() {
            if !previous.is_alphabetic() || (previous.is_lowercase() && c.is_uppercase()) {
                words.push(String::new());
            }
            if let Some(word) = words.last_mut() {
                word.extend(c.to_lowercase());
            }
        }
        previous = c;
    }
    words
}

/// Enough of `word` to match its other forms and usual abbreviations.
pub(super) fn stem(word: &str) -> &str {
    let word = word.strip_suffix('s').unwrap_or(word);
    &word[..word.floor_char_boundary(4)]
}

pub(super) fn is_filler(word: &str) -> bool {
    FILLER.split(' ').any(|filler| filler == word)
}

pub(super) fn is_action(word: &str) -> bool {
    ACTIONS.split(' ').any(|action| action == word)
}
