//! `TableEngine`, tested against `Reference`.

mod differential;
mod limits;
