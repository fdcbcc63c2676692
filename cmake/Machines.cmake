# The built-in machines, each after the one that it is based on.
set(machines opteron-32 epyc-2 x86-server xeon-8275cl-2s xeon-8168-2s-vm epyc-192t epyc-9454p
             epyc-7601 x86-2x22 xeon-64 epyc-96 graviton-64 smp-4)
list(TRANSFORM machines REPLACE .+ machine/machines/\\0.json)
lwsim_embed(built_in_machines.inc ${machines})
