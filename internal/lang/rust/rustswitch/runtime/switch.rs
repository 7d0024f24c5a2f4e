//! Tells instrumented code which mutant is on, and notes which probes run.
//!
//! It needs neither `std` nor an allocator, so it suits any crate, and tests that count allocations see none.
//! Its settings come from a file at a fixed path, which also reaches a child process that gets no variables.
#![no_std]

use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

extern "C" {
    fn open(path: *const u8, flags: i32, ...) -> i32;
    fn read(descriptor: i32, bytes: *mut u8, length: usize) -> isize;
    fn write(descriptor: i32, bytes: *const u8, length: usize) -> isize;
    fn close(descriptor: i32) -> i32;
}

const READ: i32 = 0;
const APPEND: i32 = if cfg!(target_os = "linux") { 0o2001 } else { 0x9 };

/// Holds the number of the mutant that is on, and then " trace" if all probes are to be noted, or " calls" for those at which functions start.
const SETTINGS: &str = concat!(env!("MUTBOX_SWITCH"), "/settings\0");
/// Gets a line with a probe's number the first time that a process runs it.
const TRACE: &str = concat!(env!("MUTBOX_SWITCH"), "/trace\0");

const MAX_PROBES: usize = 1 << 20;
const UNREAD: u32 = u32::MAX;
const TRACING: u32 = 1 << 30;
const CALLS: u32 = 1 << 29;

static STATE: AtomicU32 = AtomicU32::new(UNREAD);
#[allow(clippy::declare_interior_mutable_const)]
const NOT_NOTED: AtomicBool = AtomicBool::new(false);
static NOTED: [AtomicBool; MAX_PROBES] = [NOT_NOTED; MAX_PROBES];

/// Notes that a function starts, and returns whether it must look for a copy to run.
#[inline(never)]
pub fn enter(probe: usize) -> bool {
    note_once(probe, TRACING | CALLS);
    active() != 0
}

/// Returns the number of the mutant that is on, or 0.
#[inline(never)]
pub fn active() -> u32 {
    state() & !(TRACING | CALLS)
}

/// Notes that a probe runs.
#[inline(never)]
pub fn hit(probe: usize) {
    note_once(probe, TRACING);
}

#[inline(always)]
fn note_once(probe: usize, wanted: u32) {
    if state() & wanted != 0 && NOTED.get(probe).map_or(false, |noted| !noted.load(Relaxed) && !noted.swap(true, Relaxed)) {
        note(probe);
    }
}

/// Calls a copy that is a closure. As an `FnOnce`, that may hand back what it has borrowed from a parameter.
pub fn call<R>(copy: impl FnOnce() -> R) -> R {
    copy()
}

fn state() -> u32 {
    match STATE.load(Relaxed) {
        UNREAD => read_settings(),
        known => known,
    }
}

#[cold]
fn read_settings() -> u32 {
    let mut text = [0; 16];
    unsafe {
        let file = open(SETTINGS.as_ptr(), READ);
        // A test may have used up its descriptors for now, so the next call tries again.
        if file < 0 {
            return 0;
        }
        read(file, text.as_mut_ptr(), text.len());
        close(file);
    }
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit());
    let mutant = digits.fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
    let state = mutant | if text.contains(&b't') { TRACING } else if text.contains(&b'l') { CALLS } else { 0 };
    STATE.store(state, Relaxed);
    state
}

/// Opens the file each time, because a test may close or count its descriptors.
#[cold]
fn note(mut probe: usize) {
    let mut line = *b"0000000\n";
    for digit in line.iter_mut().rev().skip(1) {
        *digit += (probe % 10) as u8;
        probe /= 10;
    }
    unsafe {
        let file = open(TRACE.as_ptr(), APPEND);
        if file >= 0 {
            write(file, line.as_ptr(), line.len());
            close(file);
        }
    }
}
