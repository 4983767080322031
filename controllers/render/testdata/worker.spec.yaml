image: busybox:1.36
args: [work]
