//! The one function that the JVM calls.
#![expect(unsafe_code, reason = "JNI is a table of C functions")]

use std::ptr::null_mut;

use jni_sys::{JNI_FALSE, JNIEnv, jbyteArray, jclass, jobject, jsize};

use crate::wire::Reply;

/// Calls an entry of the JVM's table. JNI 1.1 already has all that are used here.
macro_rules! jni {
    ($env:ident.$function:ident($($argument:expr),*)) => {
        (**$env).$function.expect("a function of JNI 1.1")($env, $($argument),*)
    };
}

/// `org.exempla.Native.exchange(byte[], BooleanSupplier)`. If Java throws during the call, the result is
/// null and the exception is left for the caller.
///
/// # Safety
/// Only the JVM may call it, and neither object may be null.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_org_exempla_Native_exchange(
    env: *mut JNIEnv,
    _: jclass,
    request: jbyteArray,
    must_stop: jobject,
) -> jbyteArray {
    // SAFETY: the region is the whole array, and the copy is as long. It is a copy because holding the
    // array for a whole search would stall the collector.
    let request = unsafe {
        let len = jni!(env.GetArrayLength(request));
        let mut copy = vec![0u8; len as usize];
        jni!(env.GetByteArrayRegion(request, 0, len, copy.as_mut_ptr().cast()));
        copy
    };
    // SAFETY: `env` belongs to this thread, and the closures cannot leave it.
    let has_thrown = || unsafe { jni!(env.ExceptionCheck()) != JNI_FALSE };
    // SAFETY: the method is looked up on the object's own class, by the signature that it is called with.
    let ask = || unsafe {
        let class = jni!(env.GetObjectClass(must_stop));
        let method = jni!(env.GetMethodID(class, c"getAsBoolean".as_ptr(), c"()Z".as_ptr()));
        jni!(env.DeleteLocalRef(class));
        method.is_null() || jni!(env.CallBooleanMethodA(must_stop, method, [].as_ptr())) != JNI_FALSE
    };
    // The JVM wants a check for an exception after every call, and no call while one is pending.
    let mut must_stop = || has_thrown() || ask() | has_thrown();
    let reply = crate::answer(&request, &mut must_stop).unwrap_or_else(|failure| Reply::failure(&failure));
    if has_thrown() {
        return null_mut();
    }
    // Every limit of the product keeps a reply far below 2 GiB.
    let len = reply.bytes().len() as jsize;
    // SAFETY: no exception is pending, and the new array is as long as the bytes.
    unsafe {
        let array = jni!(env.NewByteArray(len));
        if !array.is_null() {
            jni!(env.SetByteArrayRegion(array, 0, len, reply.bytes().as_ptr().cast()));
        }
        array
    }
}
