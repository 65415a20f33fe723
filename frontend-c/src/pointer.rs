//! C's pointers as checked references. Each function is unsafe for one reason: a pointer that is not
//! null must be valid for its length, for as long as the result is used.

use core::ffi::{CStr, c_char};
use core::mem::MaybeUninit;

use crate::status::{EXEMPLA_BAD_INPUT, EXEMPLA_BAD_POINTER, EXEMPLA_WRONG_ORDER, Result};
use crate::version::Growable;

/// Refuses what no valid array could be. `name` is the parameter's, for the message.
pub fn check<T>(pointer: *const T, len: usize, name: &str) -> Result {
    if len > 0 && (pointer.is_null() || !pointer.is_aligned()) {
        let fault = if pointer.is_null() { "null" } else { "misaligned" };
        Err(EXEMPLA_BAD_POINTER.because(format_args!("`{name}` is {fault}")))
    } else if len > isize::MAX as usize / size_of::<T>() {
        Err(EXEMPLA_BAD_INPUT.because(format_args!("`{name}` cannot have a length of {len}")))
    } else {
        Ok(())
    }
}

pub unsafe fn slice<'a, T>(pointer: *const T, len: usize, name: &str) -> Result<&'a [T]> {
    check(pointer, len, name)?;
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    Ok(if len == 0 { &[] } else { unsafe { core::slice::from_raw_parts(pointer, len) } })
}

/// An array to write, which may not be initialised.
pub unsafe fn outputs<'a, T>(pointer: *mut T, len: usize, name: &str) -> Result<&'a mut [MaybeUninit<T>]> {
    check(pointer, len, name)?;
    // SAFETY: as in `slice`.
    Ok(if len == 0 { &mut [] } else { unsafe { core::slice::from_raw_parts_mut(pointer.cast(), len) } })
}

pub unsafe fn input<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: passed on from the caller.
    Ok(&unsafe { slice(pointer, 1, name) }?[0])
}

pub unsafe fn output<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
    // SAFETY: passed on from the caller.
    Ok(&mut unsafe { outputs(pointer, 1, name) }?[0])
}

/// Options, which are the defaults if the pointer is null.
pub unsafe fn or_default<T: Copy + Default + Growable>(pointer: *const T, name: &str) -> Result<T> {
    // SAFETY: passed on from the caller.
    let options = if pointer.is_null() { T::default() } else { *unsafe { input(pointer, name) }? };
    if options.reserved().iter().any(|&word| word != 0) {
        let cause = format_args!("`{name}` was not zeroed, or sets a field that this version lacks");
        return Err(EXEMPLA_BAD_INPUT.because(cause));
    }
    Ok(options)
}

/// Text that ends with a 0. Null is empty.
pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: it is not null, and the caller vouches for the 0.
    let text = if pointer.is_null() { c"" } else { unsafe { CStr::from_ptr(pointer) } };
    text.to_str().map_err(|_| EXEMPLA_BAD_INPUT.because(format_args!("`{name}` is not UTF-8")))
}

/// A C struct of opaque words that holds a Rust value with no pointers, behind a seal that tells it from
/// one that was never filled.
pub(crate) trait Sealed: Sized {
    type Content: Clone;
    const NAME: &str;
    const SEAL: u32;

    #[inline]
    fn seal(out: &mut MaybeUninit<Self>, content: &Self::Content) {
        Self::place(out).write(content.clone());
    }

    /// Seals `out`, and gives the place of its content. The caller must fill that before C regains control.
    fn place(out: &mut MaybeUninit<Self>) -> &mut MaybeUninit<Self::Content> {
        const { assert!(size_of::<(u64, Self::Content)>() <= size_of::<Self>(), "give the C struct more words") };
        const { assert!(align_of::<Self::Content>() <= align_of::<Self>()) };
        let words = out.as_mut_ptr().cast::<u64>();
        // SAFETY: the seal and the content fit, and are aligned.
        unsafe {
            out.as_mut_ptr().write_bytes(0, 1);
            words.write(Self::SEAL.into());
            &mut *words.add(1).cast()
        }
    }

    /// Leaves `out` as one that no call has filled.
    fn unseal(out: &mut MaybeUninit<Self>) {
        // SAFETY: it is ours to write.
        unsafe { out.as_mut_ptr().write_bytes(0, 1) };
    }

    #[cfg(feature = "hosted")]
    fn sealed(content: &Self::Content) -> Self {
        let mut out = MaybeUninit::uninit();
        Self::seal(&mut out, content);
        // SAFETY: `seal` writes all of it.
        unsafe { out.assume_init() }
    }

    unsafe fn open<'a>(sealed: *const Self) -> Result<&'a Self::Content> {
        check(sealed, 1, Self::NAME)?;
        let words = sealed.cast::<u64>();
        // SAFETY: the caller vouches for the pointer, and only `seal` writes the seal.
        let content = unsafe { (*words == u64::from(Self::SEAL)).then(|| &*words.add(1).cast()) };
        content
            .ok_or_else(|| EXEMPLA_WRONG_ORDER.because(format_args!("no call has filled `{}`", Self::NAME)))
    }
}
