// Locks on the C++ library. Each has a fault if FAULTY is defined.

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <shared_mutex>
#include <thread>

#ifndef FAULTY
#define FAULTY 0
#endif

// Its fault is to forget a second sleeper, which libstdc++'s own wait hides.
class WaitingLock {
 public:
  void lock() {
    if (try_lock()) return;
    while (state_.exchange(kContended, std::memory_order_acquire) != kFree) {
      state_.wait(kContended, std::memory_order_relaxed);
      if (FAULTY && try_lock()) return;
    }
  }
  bool try_lock() {
    int free = kFree;
    return state_.compare_exchange_strong(free, kHeld,
                                          std::memory_order_acquire);
  }
  void unlock() {
    if (state_.exchange(kFree, std::memory_order_release) == kContended)
      state_.notify_one();
  }

 private:
  enum { kFree, kHeld, kContended };
  std::atomic<int> state_{kFree};
};

// Its fault is to take a timeout for a release.
class ConditionLock {
 public:
  void lock() {
    std::unique_lock guard(mutex_);
    freed_.wait(guard, [this] { return !is_held_; });
    is_held_ = true;
  }
  bool try_lock_for(std::chrono::microseconds patience) {
    std::unique_lock guard(mutex_);
    if (!freed_.wait_for(guard, patience, [this] { return !is_held_; }) &&
        !FAULTY) {
      return false;
    }
    return is_held_ = true;
  }
  void unlock() {
    const std::lock_guard guard(mutex_);
    is_held_ = false;
    freed_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  bool is_held_ = false;
};

// Its fault is to read a waiter's node after the grant.
class StackQueueLock {
 public:
  void lock() {
    Waiter self;
    {
      const std::lock_guard guard(mutex_);
      if (!is_held_) {
        is_held_ = true;
        return;
      }
      queue_.push_back(&self);
    }
    while (!self.is_granted.load(std::memory_order_acquire))
      std::this_thread::yield();
  }
  void unlock() {
    const std::lock_guard guard(mutex_);
    is_held_ = !queue_.empty();
    if (!is_held_) return;
    Waiter* next = queue_.front();
    queue_.pop_front();
    next->is_granted.store(true, std::memory_order_release);
    if (FAULTY) last_priority = next->priority;
  }

  int last_priority = 0;

 private:
  struct Waiter {
    std::atomic<bool> is_granted{false};
    int priority = 1;
  };

  std::mutex mutex_;
  std::list<Waiter*> queue_;
  bool is_held_ = false;
};
