//! The objects that Java holds by number.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use crate::failure::{Reason, Result};
use crate::watch::Watch;
use crate::wire::{Reply, Request};

static OBJECTS: RwLock<BTreeMap<i64, Arc<dyn Any + Send + Sync>>> = RwLock::new(BTreeMap::new());
/// No number is given out twice.
static NEXT: AtomicI64 = AtomicI64::new(1);

pub(crate) fn keep<T: Any + Send + Sync>(object: T) -> i64 {
    let handle = NEXT.fetch_add(1, Ordering::Relaxed);
    OBJECTS.write().unwrap_or_else(PoisonError::into_inner).insert(handle, Arc::new(object));
    handle
}

/// The object whose number comes next. It outlives a release for as long as the call needs it.
pub(crate) fn get<T: Any + Send + Sync>(request: &mut Request<'_>) -> Result<Arc<T>> {
    let object = OBJECTS.read().unwrap_or_else(PoisonError::into_inner).get(&request.long()?).cloned();
    object.and_then(|object| object.downcast().ok()).ok_or_else(|| Reason::Closed.because("it is closed"))
}

pub(crate) fn release(request: &mut Request<'_>, _: &mut Reply, _: &mut Watch<'_>) -> Result {
    // The lock is given back before the object's memory is.
    let _object = OBJECTS.write().unwrap_or_else(PoisonError::into_inner).remove(&request.long()?);
    Ok(())
}
