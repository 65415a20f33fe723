//! The n-gram tables, and their file.
//!
//! | Bytes | Hold |
//! |---|---|
//! | 4 | `EXNG` |
//! | 1 | The version |
//! | 5 each | Entries in the order of their keys: a key, low byte first, and a price in eighths of a bit |
//! | 4 | The Adler-32 of all that is above, low byte first |

use super::{Choice, Key, Price};

const MAGIC: [u8; 4] = *b"EXNG";
/// It changes with the meaning of any key. A new token needs no new version: older tables back off.
const VERSION: u8 = 1;
/// The part of a choice's price that is set by hand.
const HAND_SET_EIGHTHS: u32 = 3;

/// Why bytes are not a prior's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum BadTables {
    #[error("it is not a file of n-gram tables")]
    Other,
    #[error("its n-gram tables have version {0}, and this build reads version {VERSION}")]
    Version(u8),
    #[error("its n-gram tables are cut short or damaged")]
    Damaged,
}

/// What the choices of a program cost in their contexts, borrowed from a file or from flash.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tables<'a> {
    entries: &'a [[u8; 5]],
}

impl<'a> Tables<'a> {
    /// No entries, so every choice has its hand-set price.
    pub const UNTRAINED: Self = Self { entries: &[] };

    /// Those that were learned from the corpus. A small build has no room for them.
    #[cfg(feature = "large-programs")]
    pub const SHIPPED: Self = match include_bytes!("tables.bin").split_at(MAGIC.len() + 1).1 {
        [entries @ .., _, _, _, _] => Self { entries: entries.as_chunks().0 },
        _ => Self::UNTRAINED,
    };

    /// Checks a file, and borrows its entries.
    pub fn load(file: &'a [u8]) -> Result<Self, BadTables> {
        let rest = file.strip_prefix(&MAGIC).ok_or(BadTables::Other)?;
        let rest = match *rest {
            [VERSION, ref rest @ ..] => rest,
            [version, ..] => return Err(BadTables::Version(version)),
            [] => return Err(BadTables::Damaged),
        };
        let (entries, &check) = rest.split_last_chunk().ok_or(BadTables::Damaged)?;
        let (entries, odd) = entries.as_chunks();
        let is_whole = adler2::adler32_slice(&file[..file.len() - check.len()]) == u32::from_le_bytes(check);
        let is_sorted = entries.is_sorted_by_key(key_of);
        (is_whole && is_sorted && odd.is_empty()).then_some(Self { entries }).ok_or(BadTables::Damaged)
    }

    /// Writes a file of `entries`, which are in the order of their keys. A choice's key is
    /// `context.and(token)`, and a context's own is the price of backing off from it.
    pub fn save(entries: impl IntoIterator<Item = (Key, Price)>, file: &mut impl Extend<u8>) {
        let mut check = adler2::Adler32::new();
        let mut write = |bytes: &[u8]| {
            check.write_slice(bytes);
            file.extend(bytes.iter().copied());
        };
        write(&MAGIC);
        write(&[VERSION]);
        for (key, price) in entries {
            write(&key.0.to_le_bytes());
            write(&[price.0.min(u8::MAX.into()) as u8]);
        }
        file.extend(check.checksum().to_le_bytes());
    }

    /// The learned price, drawn toward the hand-set one. Alone it is too sure that people write as the corpus does.
    pub fn price(self, choice: &Choice) -> Price {
        Price((self.learned(choice).0 * (8 - HAND_SET_EIGHTHS) + choice.hand_set.0 * HAND_SET_EIGHTHS) / 8)
    }

    /// The price in the longest context that has seen the token, and that of backing off to there.
    fn learned(self, choice: &Choice) -> Price {
        let mut backed_off = Price::ZERO;
        for &context in choice.contexts.iter().rev() {
            let Some(backoff) = self.get(context) else { continue };
            match self.get(context.and(choice.token)) {
                Some(price) => return backed_off + price,
                None => backed_off += backoff,
            }
        }
        backed_off + choice.hand_set
    }

    fn get(self, key: Key) -> Option<Price> {
        let at = self.entries.binary_search_by_key(&key.0, key_of).ok()?;
        Some(Price(self.entries[at][4].into()))
    }
}

fn key_of(&[a, b, c, d, _]: &[u8; 5]) -> u32 {
    u32::from_le_bytes([a, b, c, d])
}

impl core::fmt::Debug for Tables<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Tables({} entries)", self.entries.len())
    }
}
