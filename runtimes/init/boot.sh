#!/bin/busybox sh
# The initramfs: mounts the guest's filesystems, sets up its network, and becomes init.
set -e
/bin/busybox --install -s /bin
# The probe for working KVM asks only whether a guest gets this far.
[ -z "$fw_probe" ] || { echo "fw-init: probed"; reboot -f; }

mount -t devtmpfs dev /dev
mount -t proc proc /proc
for module in /modules/*; do insmod "$module"; done

mount -t erofs -o ro /dev/vda /root
mount -t erofs -o ro /dev/vdb /root/opt/fw
mount -t sysfs sys /root/sys
mount -t tmpfs -o mode=755 run /root/run
mkdir /root/run/code /root/run/writable /dev/shm
# Programs read this file as the machine's id. A microVM has no firmware tables for the kernel to take it from.
mkdir -p /root/run/class/dmi/id
cat /proc/sys/kernel/random/boot_id >/root/run/class/dmi/id/product_uuid
mount -t overlay -o ro,lowerdir=/root/run/class:/root/sys/class class /root/sys/class
mount -t tmpfs -o nosuid,nodev shm /dev/shm
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
chmod 666 /dev/null /dev/zero /dev/full /dev/random /dev/urandom

# One pool of space holds /tmp and all changes to the function's folder.
if [ -b /dev/vdd ]; then
  mount -t ext4 -o nosuid,nodev,noatime,noinit_itable /dev/vdd /root/run/writable
else
  mount -t tmpfs -o nosuid,nodev,size=70%,nr_inodes=0 writable /root/run/writable
fi
mkdir -m 1777 /root/run/writable/tmp
mkdir /root/run/writable/upper /root/run/writable/work
chown 1000:1000 /root/run/writable/upper
mount -o bind /root/run/writable/tmp /root/tmp

hostname fireworks
echo 1 >/proc/sys/net/ipv6/conf/eth0/disable_ipv6
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
ip link set lo up
ip link set eth0 mtu "$fw_mtu" up
ip address add "$fw_address/30" dev eth0
ip route add default via "$fw_gateway"
# Every slot's tap has this address, so no clone waits for ARP.
arp -s "$fw_gateway" "$fw_gateway_mac"

mount -o move /dev /root/dev
mount -o move /proc /root/proc
exec switch_root /root /opt/fw/init
