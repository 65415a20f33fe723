//! What the standard library would supply.

#[panic_handler]
fn fault(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        #[cfg_attr(target_os = "linux", link_name = "abort")]
        safe fn exempla_on_fault();
    }
    loop {
        exempla_on_fault();
    }
}

// Rust's prebuilt arithmetic names this routine for unwinding, and never calls it here. It is weak so that
// another Rust library in the same program keeps its own.
#[cfg(target_os = "linux")]
core::arch::global_asm!(".weak rust_eh_personality", "rust_eh_personality:");
