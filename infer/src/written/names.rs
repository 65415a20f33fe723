//! Matches the names that a file gives its inputs with a function's.

use exempla_core::emit::Names;

use super::quoted;

/// For each of `wanted`, its position among `given`. Letter case counts only where it tells names apart, and
/// `Größe (cm)` matches the `Grosse_cm` that a program makes of it.
pub fn positions(given: &[impl AsRef<str>], wanted: &[impl AsRef<str>]) -> Vec<Option<usize>> {
    let spellings: [fn(&str) -> String; 3] = [str::to_owned, str::to_lowercase, identifier];
    let mut positions = vec![None; wanted.len()];
    for spell in spellings {
        let given: Vec<_> = given.iter().map(|name| spell(name.as_ref())).collect();
        for (at, name) in wanted.iter().map(|name| spell(name.as_ref())).enumerate() {
            let is_free = |&position: &usize| !positions.contains(&Some(position));
            let found = (0..given.len()).filter(is_free).find(|&position| given[position] == name);
            positions[at] = positions[at].or(found.filter(|_| !name.is_empty()));
        }
    }
    positions
}

fn identifier(name: &str) -> String {
    const NO_LETTERS: &str = "no_usable_letters";
    Names::<1>::avoiding(&[]).claim(name, NO_LETTERS).replace(NO_LETTERS, "").replace('_', "").to_lowercase()
}

/// Where a file has each input of a function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Order(Vec<usize>);

impl Order {
    /// Inputs go by name if all the names match, and otherwise by position, unless a name contradicts that.
    pub fn of(given: &[impl AsRef<str>], wanted: &[impl AsRef<str>]) -> Result<Self, String> {
        if given.len() != wanted.len() {
            return Ok(Self::default());
        }
        let positions = positions(given, wanted);
        if let Some(all) = positions.iter().copied().collect() {
            return Ok(Self(all));
        }
        let moved = positions
            .iter()
            .enumerate()
            .find_map(|(at, &position)| Some((at, position.filter(|&p| p != at)?)));
        moved.map_or(Ok(Self::default()), |(at, position)| {
            let names: Vec<_> = wanted.iter().map(|name| quoted(name.as_ref())).collect();
            Err(format!(
                "{} is input {} here, but input {} of the function; name the inputs {}, in any order",
                names[at],
                position + 1,
                at + 1,
                names.join(", ")
            ))
        })
    }

    /// Puts items from the file's order into the function's.
    pub fn arrange<T>(&self, items: &mut Vec<T>) {
        if self.moves(items.len()) {
            let mut written: Vec<_> = items.drain(..).map(Some).collect();
            items.extend(self.0.iter().filter_map(|&position| written[position].take()));
        }
    }

    /// The order that undoes this one.
    pub fn inverse(&self) -> Self {
        let mut inverse: Vec<_> = (0..self.0.len()).collect();
        inverse.sort_by_key(|&at| self.0[at]);
        Self(inverse)
    }

    /// Whether `count` items would change places.
    pub(super) fn moves(&self, count: usize) -> bool {
        count == self.0.len() && !self.0.is_sorted()
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }
}
