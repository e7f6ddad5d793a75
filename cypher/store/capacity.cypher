CALL dbms.queryJmx('java.lang:type=Memory') YIELD attributes AS memory
CALL dbms.queryJmx('java.lang:type=OperatingSystem') YIELD attributes AS system
RETURN memory.HeapMemoryUsage.value.properties.max AS heap, system.AvailableProcessors.value AS cores
