//! The frame of a saved model: a postcard stream of a label, a version, an Adler-32 sum and the bytes that it covers.

use serde::Serialize;

use super::BadPrior;

pub(super) fn seal<Bytes>(label: [u8; 4], version: u16, contents: &impl Serialize) -> postcard::Result<Bytes>
where
    Bytes: Default + Extend<u8> + AsRef<[u8]>,
{
    let contents = postcard::to_extend(contents, Bytes::default())?;
    let contents = contents.as_ref();
    postcard::to_extend(&(label, version, adler2::adler32_slice(contents), contents), Bytes::default())
}

pub(super) fn unseal(label: [u8; 4], version: u16, bytes: &[u8]) -> Result<&[u8], BadPrior> {
    let head = postcard::take_from_bytes::<([u8; 4], u16)>(bytes).ok().filter(|head| head.0.0 == label);
    let ((_, theirs), rest) = head.ok_or(BadPrior::Damaged)?;
    (theirs == version).then_some(()).ok_or(BadPrior::Version(theirs))?;
    let (sum, contents): (u32, &[u8]) = postcard::from_bytes(rest).map_err(|_| BadPrior::Damaged)?;
    (sum == adler2::adler32_slice(contents)).then_some(contents).ok_or(BadPrior::Damaged)
}
