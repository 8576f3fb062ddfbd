#!/bin/sh
# A gVisor guest's first process. runsc has made its network and most of its mounts; this does the rest of what
# boot.sh does in a microVM, and becomes init.
set -e
mkdir -m 1777 /run/writable/tmp
mkdir /run/writable/upper /run/writable/work
mount -o bind /run/writable/tmp /tmp

# Programs read these files as the machine's id and its link's MTU. gVisor's /sys has neither.
mkdir -p /run/class/dmi/id /run/class/net/eth0
cat /proc/sys/kernel/random/boot_id >/run/class/dmi/id/product_uuid
echo "$fw_mtu" >/run/class/net/eth0/mtu
mount -o bind /run/class /sys/class

exec /opt/fw/init
