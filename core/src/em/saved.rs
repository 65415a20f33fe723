//! The saved form of a model: a postcard stream of the label, the version, the size of the
//! instruction set, the number of entries, and each entry's hashed key and weight.

use super::{Error, Model};

const LABEL: [u8; 4] = *b"EXNG";
pub(super) const VERSION: u16 = 1;

type Entry = ([u8; 4], f32);

impl Model<'_> {
    /// A buffer size that is enough for [`Model::save`].
    pub fn saved_bytes(&self) -> usize {
        const LONGEST_HEADER: usize = LABEL.len() + 3 + 5 + 5;
        LONGEST_HEADER + self.table.entries().count() * size_of::<Entry>()
    }

    /// Writes what was learned into `buffer`, and returns the part used.
    pub fn save<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b [u8], Error> {
        let header = (LABEL, VERSION, self.instructions, self.table.entries().count() as u32);
        let mut used = postcard::to_slice(&header, buffer).map_err(|_| Error::OutOfMemory)?.len();
        for (key, weight) in self.table.entries() {
            let entry: Entry = (key.to_le_bytes(), weight / self.unit);
            used += postcard::to_slice(&entry, &mut buffer[used..]).map_err(|_| Error::OutOfMemory)?.len();
        }
        Ok(&buffer[..used])
    }

    /// Adds a saved model to this one, whose size, order and smoothing may differ from it. An error
    /// leaves this model as it was.
    pub fn load(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let Ok(((LABEL, version), rest)) = postcard::take_from_bytes::<([u8; 4], u16)>(bytes) else {
            return Err(Error::Damaged);
        };
        if version != VERSION {
            return Err(Error::Version(version));
        }
        let ((saved, count), rest) =
            postcard::take_from_bytes::<(u32, u32)>(rest).map_err(|_| Error::Damaged)?;
        if saved != self.instructions {
            return Err(Error::Instructions { saved, expected: self.instructions });
        }
        let entries = rest.chunks(size_of::<Entry>()).map(|entry| {
            postcard::from_bytes::<Entry>(entry).ok().filter(|(_, weight)| (0.0..1e20).contains(weight))
        });
        if entries.len() != count as usize || entries.clone().any(|entry| entry.is_none()) {
            return Err(Error::Damaged);
        }
        for (key, weight) in entries.flatten() {
            self.table.add(u32::from_le_bytes(key), weight * self.unit);
        }
        Ok(())
    }
}
