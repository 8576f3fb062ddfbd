#!/bin/busybox sh
# The lab host's first process: loads KVM and the network modules, and mounts the lab's disk.
set -e
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev
for module in /modules/*; do insmod "$module"; done
mount -t ext4 -o noatime /dev/vda /root
mount -o move /dev /root/dev
exec switch_root /root /bin/bash /lab/init.sh
