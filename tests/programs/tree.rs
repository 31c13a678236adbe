// A call tree with known counts: leaf takes 30 faults under mid, and 12 under run.
use std::hint::black_box;

extern "C" {
    fn mmap(address: usize, size: usize, protection: i32, flags: i32, file: i32, offset: i64) -> *mut u8;
}

#[inline(never)]
fn leaf(mut page: usize, end: usize) {
    while page < end {
        unsafe { std::arch::asm!("mov byte ptr [{}], 1", in(reg) page) };
        page += 4096;
    }
}

#[inline(never)]
fn mid(start: usize) -> usize {
    leaf(start, start + 30 * 4096);
    black_box(start + 30 * 4096)
}

#[inline(never)]
fn run(start: usize) -> usize {
    let next = mid(start);
    leaf(next, next + 12 * 4096);
    black_box(next)
}

fn main() {
    black_box(run(unsafe { mmap(0, 1 << 20, 3, 0x22, -1, 0) } as usize));
}
