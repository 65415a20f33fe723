//! Links the command at a fixed address where that is possible.

fn main() {
    // Relocating tract's tables would add over a millisecond to every start.
    let is = |key: &str, value: &str| std::env::var(key).is_ok_and(|found| found == value);
    if is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
        && is("CARGO_FEATURE_NETWORK", "1")
    {
        let is_static = std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|all| all.contains("crt-static"));
        if !is_static {
            println!("cargo::rustc-link-arg-bins=-no-pie");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
}
