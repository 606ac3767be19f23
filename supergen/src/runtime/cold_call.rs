//! Calls that cost nothing until they are made.
//!
//! One ordinary call, however rare, makes a handler save registers every time it runs. So on x86-64 a
//! `cold` extern is called from assembly that, as far as the compiler knows, disturbs no register.

/// Calls `function` with `arguments`.
///
/// # Safety
///
/// `function` must be an `extern "C" fn` from `N` `u64`s, at most six, to a `u64`, and safe to call with these.
#[cfg(all(target_arch = "x86_64", unix, not(target_feature = "avx512f")))]
#[inline(always)]
pub unsafe fn call_cold<const N: usize>(function: *const (), arguments: [u64; N]) -> u64 {
    let result;
    macro_rules! call {
        ($($name:ident = $index:literal),*) => {
            std::arch::asm!(
                "lea rsp, [rsp - 128]",
                $(concat!("push {", stringify!($name), "}"),)*
                "push {function}",
                "call {stub}",
                "pop {function}",
                "lea rsp, [rsp + {pushed}]",
                $($name = in(reg) arguments[$index],)*
                function = inlateout(reg) function as u64 => result,
                stub = sym keep_registers,
                pushed = const 128 + 8 * N,
                options(nostack),
            )
        };
    }
    // SAFETY: `nostack` lets the compiler keep data in the 128 bytes under `rsp` and leave `rsp` unaligned.
    // The code steps over those bytes before it pushes, and restores `rsp`; the stub aligns the stack
    // and keeps every register but the flags. An `extern "C"` function does not unwind.
    unsafe {
        match N {
            0 => call!(),
            1 => call!(a = 0),
            2 => call!(b = 1, a = 0),
            3 => call!(c = 2, b = 1, a = 0),
            4 => call!(d = 3, c = 2, b = 1, a = 0),
            5 => call!(e = 4, d = 3, c = 2, b = 1, a = 0),
            _ => call!(f = 5, e = 4, d = 3, c = 2, b = 1, a = 0),
        }
    }
    result
}

/// Calls the function whose address lies above the return address, with the six words above that, and
/// puts the result in place of the function.
#[cfg(all(target_arch = "x86_64", unix, not(target_feature = "avx512f")))]
#[unsafe(naked)]
unsafe extern "C" fn keep_registers() {
    std::arch::naked_asm!(
        "push rbp",
        "mov rbp, rsp",
        ".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
        "push \\r",
        ".endr",
        "and rsp, -32",
        "sub rsp, 512",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
        ".if {avx}",
        "vmovaps [rsp + 32 * \\n], ymm\\n",
        ".else",
        "movaps [rsp + 32 * \\n], xmm\\n",
        ".endif",
        ".endr",
        "mov rdi, [rbp + 24]",
        "mov rsi, [rbp + 32]",
        "mov rdx, [rbp + 40]",
        "mov rcx, [rbp + 48]",
        "mov r8, [rbp + 56]",
        "mov r9, [rbp + 64]",
        "call [rbp + 16]",
        "mov [rbp + 16], rax",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
        ".if {avx}",
        "vmovaps ymm\\n, [rsp + 32 * \\n]",
        ".else",
        "movaps xmm\\n, [rsp + 32 * \\n]",
        ".endif",
        ".endr",
        "lea rsp, [rbp - 72]",
        ".irp r, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbp",
        "pop \\r",
        ".endr",
        "ret",
        avx = const cfg!(target_feature = "avx") as u8,
    )
}

/// Calls `function` with `arguments`.
///
/// # Safety
///
/// `function` must be an `extern "C" fn` from `N` `u64`s, at most six, to a `u64`, and safe to call with these.
#[cfg(not(all(target_arch = "x86_64", unix, not(target_feature = "avx512f"))))]
#[inline(always)]
pub unsafe fn call_cold<const N: usize>(function: *const (), arguments: [u64; N]) -> u64 {
    macro_rules! call {
        ($($word:ty = $index:literal),*) => {
            std::mem::transmute::<*const (), unsafe extern "C" fn($($word),*) -> u64>(function)($(arguments[$index]),*)
        };
    }
    std::hint::cold_path();
    // SAFETY: the caller vouches for the function's type.
    unsafe {
        match N {
            0 => call!(),
            1 => call!(u64 = 0),
            2 => call!(u64 = 0, u64 = 1),
            3 => call!(u64 = 0, u64 = 1, u64 = 2),
            4 => call!(u64 = 0, u64 = 1, u64 = 2, u64 = 3),
            5 => call!(u64 = 0, u64 = 1, u64 = 2, u64 = 3, u64 = 4),
            _ => call!(u64 = 0, u64 = 1, u64 = 2, u64 = 3, u64 = 4, u64 = 5),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    extern "C" fn digits(a: u64, b: u64, c: u64, d: u64, e: u64, f: u64) -> u64 {
        // Formatting a float disturbs every register that a call may.
        black_box(format!("{}", black_box(a as f64).sqrt()));
        [a, b, c, d, e, f].iter().fold(0, |number, digit| number * 10 + digit)
    }

    #[test]
    fn arguments_arrive_in_order_and_the_callers_values_survive() {
        let (integer, float) = (black_box(7u64), black_box(0.5f64));
        // SAFETY: `digits` takes six words and returns one.
        let result = unsafe { call_cold(digits as *const (), [1, 2, 3, 4, 5, 6]) };
        assert_eq!((result, integer * 3, float * 3.0), (123_456, 21, 1.5));
    }
}
