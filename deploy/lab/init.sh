#!/bin/bash
# Runs the lab's one command, writes its exit status to the second serial port, and powers off.
export PATH=/usr/sbin:/usr/bin
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t cgroup2 cgroup /sys/fs/cgroup
mkdir -p /dev/shm /dev/pts /run/lock
mount -t devpts pts /dev/pts
ln -s /proc/self/fd /dev/fd
ip link set lo up
stty -onlcr

mapfile -d '' command </lab/command
setsid --ctty --wait env -i "${command[@]}" <>/dev/ttyS0 >&0 2>&0
echo $? >/dev/ttyS1
busybox reboot -f
