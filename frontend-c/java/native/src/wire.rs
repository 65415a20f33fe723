//! The messages between Java and Rust. `Request.java` and `Reply.java` are the other ends.
//!
//! Numbers are little-endian. A list is its length and its items, text is a list of UTF-8 bytes, and a
//! value that may be absent is a list of none or one. A request starts with its operation's name. A reply
//! starts with a failure's reason and message, or with empty text.

use std::fmt::Display;
use std::time::Duration;

use exempla_core::emit::{Class, Target};
use exempla_infer::{Stop, Value};

use crate::failure::{Failure, Result};

const NUMBER: i32 = 0;
const YES_NO: i32 = 1;
const ARRAY: i32 = 2;
const TEXT: i32 = 3;

pub(crate) struct Request<'a>(&'a [u8]);

impl<'a> Request<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes;
        (bytes, self.0) = self.0.split_first_chunk().ok_or_else(Failure::garbled)?;
        Ok(*bytes)
    }

    pub(crate) fn int(&mut self) -> Result<i32> {
        self.take().map(i32::from_le_bytes)
    }

    pub(crate) fn long(&mut self) -> Result<i64> {
        self.take().map(i64::from_le_bytes)
    }

    pub(crate) fn count(&mut self) -> Result<usize> {
        Ok(self.int()? as u32 as usize)
    }

    pub(crate) fn flag(&mut self) -> Result<bool> {
        Ok(self.int()? != 0)
    }

    /// A list of items of `N` bytes each.
    fn chunks<const N: usize>(&mut self) -> Result<&'a [[u8; N]]> {
        let len = self.count()?.saturating_mul(N);
        Ok(self.0.split_off(..len).ok_or_else(Failure::garbled)?.as_chunks().0)
    }

    pub(crate) fn bytes(&mut self) -> Result<&'a [u8]> {
        Ok(self.chunks::<1>()?.as_flattened())
    }

    pub(crate) fn text(&mut self) -> Result<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| Failure::garbled())
    }

    pub(crate) fn ints(&mut self) -> Result<Vec<i32>> {
        Ok(self.chunks()?.iter().copied().map(i32::from_le_bytes).collect())
    }

    pub(crate) fn doubles(&mut self) -> Result<Vec<f64>> {
        Ok(self.chunks()?.iter().copied().map(f64::from_le_bytes).collect())
    }

    pub(crate) fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    pub(crate) fn optional<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.flag()?.then(|| item(self)).transpose()
    }

    pub(crate) fn value(&mut self) -> Result<Value<'static>> {
        Ok(match self.int()? {
            NUMBER => self.int()?.into(),
            YES_NO => self.flag()?.into(),
            TEXT => self.text()?.into(),
            _ => self.ints()?.into(),
        })
    }

    /// What `SourceOptions` says of both programs and formulas: the language, the function's name and its class.
    pub(crate) fn placement(&mut self) -> Result<(Target, &'a str, Class<'a>)> {
        let target = match self.text()? {
            "C" => Target::C,
            "RUST" => Target::Rust,
            "PYTHON" => Target::Python,
            _ => Target::Java,
        };
        Ok((target, self.text()?, Class { package: self.text()?, name: self.text()? }))
    }
}

pub(crate) struct Reply(Vec<u8>);

impl Reply {
    pub(crate) fn success() -> Self {
        let mut reply = Self(Vec::with_capacity(256));
        reply.text("");
        reply
    }

    pub(crate) fn failure(failure: &Failure) -> Self {
        let mut reply = Self(Vec::new());
        reply.text(failure.reason.name()).text(&failure.message);
        reply
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    fn put(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub(crate) fn int(&mut self, value: i32) -> &mut Self {
        self.put(&value.to_le_bytes())
    }

    pub(crate) fn long(&mut self, value: i64) -> &mut Self {
        self.put(&value.to_le_bytes())
    }

    pub(crate) fn double(&mut self, value: f64) -> &mut Self {
        self.put(&value.to_le_bytes())
    }

    /// Every limit of the product keeps counts far below 2^31.
    pub(crate) fn count(&mut self, count: usize) -> &mut Self {
        self.int(count as i32)
    }

    pub(crate) fn text(&mut self, text: impl Display) -> &mut Self {
        self.record(text.to_string().as_bytes())
    }

    pub(crate) fn record(&mut self, bytes: &[u8]) -> &mut Self {
        self.count(bytes.len()).put(bytes)
    }

    pub(crate) fn list<I>(
        &mut self,
        items: I,
        mut item: impl FnMut(&mut Self, I::Item) -> &mut Self,
    ) -> &mut Self
    where
        I: IntoIterator<IntoIter: ExactSizeIterator>,
    {
        let items = items.into_iter();
        self.count(items.len());
        items.for_each(|one| _ = item(self, one));
        self
    }

    pub(crate) fn value(&mut self, value: &Value<'_>) -> &mut Self {
        match *value {
            Value::Number(number) => self.int(NUMBER).int(number),
            Value::YesNo(yes) => self.int(YES_NO).int(yes.into()),
            Value::Text(_) => self.int(TEXT).text(value.to_text().unwrap_or_default()),
            Value::Array(ref elements) => self.int(ARRAY).list(elements.iter().copied(), Self::int),
        }
    }

    /// How a search went.
    pub(crate) fn effort(&mut self, stop: Stop, work: u64, elapsed: Duration) -> &mut Self {
        self.text(stop.name()).long(work as i64).long(elapsed.as_nanos() as i64)
    }
}
