//! Removes listed debris from the working tree, and puts it back.
