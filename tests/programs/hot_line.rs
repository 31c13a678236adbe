// The marked lines take 40 and 9 page faults.
extern "C" {
    fn mmap(address: usize, size: usize, protection: i32, flags: i32, file: i32, offset: i64) -> usize;
}

#[inline(always)]
fn touch(start: usize, count: usize) {
    for page in 0..count {
        unsafe { std::arch::asm!("mov byte ptr [{}], 1", in(reg) start + page * 4096) }; // hottest
    }
}

#[inline(never)]
fn work(start: usize) {
    for page in 40..49 {
        unsafe { std::arch::asm!("mov byte ptr [{}], 2", in(reg) start + page * 4096) }; // second
    }
    touch(start, 40); // inlines
}

fn main() {
    work(unsafe { mmap(0, 1 << 20, 3, 0x22, -1, 0) });
}
